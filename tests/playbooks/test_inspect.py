"""The playbook `inspect`, and `nodeready_source` in the roles."""

import json

from tests.support.ansible import run_playbook
from tests.support.nodes import CONFIG_TOML, containerd_node
from tests.support.sources import as_tar


def test_several_sources_are_in_one_report_without_an_inventory(tmp_path):
    as_tar(containerd_node(tmp_path / "good"), tmp_path / "good.tar")
    as_tar(containerd_node(tmp_path / "bad", {CONFIG_TOML: "version = 2\n"}), tmp_path / "bad {{ 1 }}.tar")
    (tmp_path / "cut.img").write_bytes((tmp_path / "good.tar").read_bytes()[:3000])
    output = run_playbook(tmp_path, "nodeready.k8s.inspect", {}, "-e", "nodeready_source=*.tar,cut.img", check=False)
    hosts = json.loads((tmp_path / "nodeready-report/report.json").read_text())["hosts"]
    statuses = {each["name"]: each["status"] for each in hosts}
    assert statuses == {"good.tar": "healthy", "bad____1___.tar": "error", "cut.img": "failed"}
    assert "it is truncated" in output
    assert "nodeready.k8s.remediate" not in output


def test_the_image_roles_read_a_source_and_the_one_that_writes_refuses_it(tmp_path):
    as_tar(containerd_node(tmp_path / "bad", {CONFIG_TOML: "version = 2\n"}), tmp_path / "bad.tar")
    roles = [{"import_role": {"name": f"nodeready.k8s.{name}"}} for name in ("image_baseline", "image_verify")]
    variables = {"nodeready_source": "bad.tar"}
    output = run_playbook(tmp_path, roles, {"build": {}}, variables=variables, check=False)
    assert "This image does not pass" in output
    assert "cgroup.driver_mismatch" in output
    roots = {"build": tmp_path / "bad"}
    output = run_playbook(tmp_path, "nodeready.k8s.image", roots, variables=variables, check=False)
    assert "nodeready_source would be ignored" in output
