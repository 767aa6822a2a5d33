"""nodeready_settings through the roles, with secrets in it."""

import json

from ansible.parsing.vault import VaultLib, VaultSecret

from tests.support.ansible import run_playbook
from tests.support.nodes import UNITS, containerd_node
from tests.support.trees import read_tree

DROP_IN = f"{UNITS}/containerd.service.d/20-site.conf"
VAULT = ("--vault-password-file", "password")
LIST = """\
pods: 200
nodeready_settings:
  - kubelet_config:
      settings:
        maxPods: "{{ pods }}"
  - systemd_dropin:
      unit: containerd.service
      name: 20-site
      settings:
        Environment:
          HTTPS_PROXY: http://me:CANARY-plain@proxy.example
          DB_PW: !vault |
"""


def write_list(folder):
    (folder / "password").write_text("open")
    vaulted = VaultLib().encrypt("CANARY-vaulted", VaultSecret(b"open")).decode()
    indented = "".join(f"            {line}\n" for line in vaulted.splitlines())
    (folder / "site.yml").write_text(LIST + indented)


def test_a_list_is_audited_planned_and_rolled_out_and_shows_no_secret(tmp_path):
    write_list(tmp_path)
    hosts = {"a": containerd_node(tmp_path / "a")}

    def run(playbook, *options):
        return run_playbook(tmp_path, f"nodeready.k8s.{playbook}", hosts, "-vvv", "--diff", *VAULT, *options)

    printed = run("audit", "-e", "@site.yml")
    assert "settings.differs" in printed
    report = json.loads((tmp_path / "nodeready-report/report.json").read_text())
    assert f'"nodeready_settings": "{tmp_path / "site.yml"}"' in str(report["causes"])
    printed += run("remediate", "-e", "@site.yml", "--check")
    printed += run("remediate", "-e", "nodeready_settings=site.yml nodeready_plan=nodeready-plan.json")
    assert b"DB_PW=CANARY-vaulted" in read_tree(tmp_path / "a")[DROP_IN]
    stored = [tmp_path / "nodeready-plan.json", *(tmp_path / "nodeready-report").iterdir()]
    assert "CANARY" not in printed + "".join(path.read_text() for path in stored)


def test_an_image_takes_the_list_from_a_file_and_passes_with_it(tmp_path):
    write_list(tmp_path)
    hosts = {"image": containerd_node(tmp_path / "image", joined=False)}
    roles = [{"import_role": {"name": f"nodeready.k8s.image_{name}"}} for name in ("prepare", "verify")]
    given = "nodeready_settings=site.yml nodeready_baseline=ignore nodeready_fail_on=warning"
    printed = run_playbook(tmp_path, roles, hosts, "-vvv", "--diff", *VAULT, "-e", given)
    assert DROP_IN in read_tree(tmp_path / "image") and "CANARY" not in printed


def test_a_file_that_cannot_be_read_is_named_and_not_quoted(tmp_path):
    write_list(tmp_path)
    (tmp_path / "broken.yml").write_text("- a: 1\n- CANARY: [\n b: }\n")
    (tmp_path / "undefined.yml").write_text("- a: 'CANARY {{ nothing }}'\n")
    names = ("broken.yml", "undefined.yml", "site.yml", "absent.yml")
    tasks = [{"nodeready.k8s.node_audit": {"root": str(tmp_path), "settings": n}, "ignore_errors": True} for n in names]
    printed = run_playbook(tmp_path, tasks, {"node": {}}, "-vvv")
    assert "broken.yml:3: it is not valid YAML" in printed and "undefined.yml: it uses a variable" in printed
    assert "cannot be decrypted" in printed and "the controller does not have it" in printed
    assert "CANARY" not in printed
