import json

import pytest

from tests.support.credentials import KEY, KUBECONFIG, RENEWED, certificate, from_file, kubeconfig
from tests.support.modules import audit, run_module
from tests.support.nodes import DAEMON_JSON, UNITS, containerd_node, docker_node
from tests.support.programs import ARM64, elf, with_contents
from tests.support.runtime_nodes import MAIN, V2, crio_node, handler
from tests.support.trees import PROGRAM, build_node, write_tree
from tests.support.verdicts import expect

RUNC, SHIM = "/usr/sbin/runc", "/usr/bin/containerd-shim-runc-v2"
REAL = with_contents("os", "kubelet", "joined", "containerd")
MISSING, UNUSABLE = "error reference.missing", "error reference.unusable"
STOCK = "version = 2\n" + handler(V2)


def gpu(binary, default="gpu"):
    options = f'SystemdCgroup = true\nBinaryName = "{binary}"'
    return {MAIN: f'{STOCK}{handler(V2, "gpu", options)}[{V2}.containerd]\ndefault_runtime_name = "{default}"\n'}


def in_runc_table(line):
    return {MAIN: STOCK.replace("runtime_type", f"{line}\nruntime_type")}


def start(command):
    return {f"{UNITS}/containerd.service.d/start.conf": f"[Service]\nExecStart=\nExecStart={command}\n"}


PROVIDERS = {
    "/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--image-credential-provider-config=/etc/p.yaml "
    "--image-credential-provider-bin-dir=/opt/p\n",
    "/etc/p.yaml": "providers:\n  - name: ecr\n    env: [{name: KEY, value: CANARY}]\n    matchImages: [a.example]\n"
    "    defaultCacheDuration: 1h\n    apiVersion: credentialprovider.kubelet.k8s.io/v1\n"
    "apiVersion: kubelet.config.k8s.io/v1\nkind: CredentialProviderConfig\n",
}


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (PROGRAM, "is empty"),
        ("text", "is not executable"),
        (elf(ARM64), "built for ARM processors"),
        (elf(length=9000), "is cut short"),
        ({"program": "Not Found"}, "neither a compiled program"),
        ({"program": "#!/bin/gone\n"}, "needs /bin/gone"),
        ({"program": "#!/bin/sh\r\n"}, "Windows line ends"),
    ],
)
@pytest.mark.parametrize("path", [RUNC, "/usr/bin/kubelet", "/opt/cni/bin/host-local"])
def test_a_program_that_cannot_run(tmp_path, path, value, words):
    expect(containerd_node(tmp_path, REAL | {path: value}), UNUSABLE, words)


@pytest.mark.parametrize(
    ("files", "finding", "words"),
    [
        (REAL, None, ""),
        (REAL | {RUNC: {"program": "#!/bin/sh\n"}, "/usr/local/bin/runc": "not executable, so passed over"}, None, ""),
        ({RUNC: None}, MISSING, "runc, the OCI runtime of the handler runc, is not on the PATH"),
        ({RUNC: None, "/opt/bin/runc": PROGRAM}, MISSING, "runc"),
        ({RUNC: None, "/srv/runc": PROGRAM} | start("/usr/bin/env PATH=/srv:/usr/bin containerd"), None, ""),
        ({SHIM: None}, MISSING, "containerd-shim-runc-v2"),
        (
            {SHIM: None, "/srv/containerd-shim-runc-v2": PROGRAM, "/srv/containerd": PROGRAM}
            | start("/srv/containerd"),
            None,
            "",
        ),
        (start("/usr/bin/env A=b /srv/containerd"), MISSING, "start.conf:3 /srv/containerd, the program that env runs"),
        (gpu("/opt/gpu") | {"/opt/gpu": PROGRAM}, None, ""),
        (gpu("gpu-run") | {"/usr/local/bin/gpu-run": PROGRAM}, None, ""),
        (gpu("/opt/gpu") | {"/opt/gpu": {"link": "/gone"}}, MISSING, "is a link to nothing"),
        (gpu("/opt/gpu", default="runc"), "warning reference.missing", "RuntimeClass"),
        ({MAIN: STOCK + handler(V2, "gvisor", "", "io.containerd.runsc.v1")}, "info reference.missing", "runsc-v1"),
        (in_runc_table('runtime_path = "/opt/shim"'), MISSING, "the runtime_path"),
        (in_runc_table('base_runtime_spec = "/etc/spec"') | {"/etc/spec": '{"env": ["A=CANARY"]}'}, None, ""),
        (in_runc_table('base_runtime_spec = "/etc/spec"') | {"/etc/spec": '{"env": ['}, UNUSABLE, "not valid JSON"),
        (PROVIDERS | {"/opt/p/ecr": PROGRAM}, None, ""),
        (PROVIDERS, MISSING, "/etc/p.yaml:2 /opt/p/ecr"),
        ({KUBECONFIG: kubeconfig(from_file()), RENEWED: certificate() + KEY}, None, ""),
        ({KUBECONFIG: kubeconfig(from_file()), RENEWED: ""}, UNUSABLE, "is empty"),
        (REAL | {KUBECONFIG: kubeconfig(from_file()), RENEWED: certificate()}, UNUSABLE, "no private key"),
        ({KUBECONFIG: kubeconfig(certificate_authority="pki/ca.crt")}, MISSING, "/etc/kubernetes/pki/ca.crt"),
        ({"/usr/bin/kubeadm": None}, "info reference.missing", "cannot be upgraded"),
    ],
)
def test_what_containerd_and_the_kubelet_name(tmp_path, files, finding, words):
    expect(containerd_node(tmp_path, files), finding, words, versions={"containerd": "1.7.24"})


@pytest.mark.parametrize("path", [RUNC, SHIM, "/usr/bin/kubeadm"])
def test_an_image_without_it_fails(tmp_path, path):
    expect(containerd_node(tmp_path, {path: None}, joined=False), MISSING, path.rpartition("/")[2], purpose="image")


def test_a_program_on_a_file_system_that_is_not_mounted_is_unknown(tmp_path):
    result = audit(containerd_node(tmp_path, gpu("/opt/gpu/run") | {"/etc/fstab": "/dev/vdb /opt/gpu xfs defaults\n"}))
    assert (result["findings"], [each["check"] for each in result["unknown"]]) == ([], ["reference.runtime_files"])


def crio(text):
    return {"/etc/crio/crio.conf.d/20-site.conf": text}


@pytest.mark.parametrize(
    ("files", "finding", "words"),
    [
        ({"/usr/bin/crun": None}, None, ""),
        ({"/usr/bin/runc": None}, MISSING, "CRI-O does not start"),
        ({"/usr/bin/conmon": None}, MISSING, "conmon"),
        ({"/usr/bin/pinns": None}, MISSING, "pinns"),
        (crio('[crio.runtime.runtimes.runc]\nmonitor_path = "/opt/conmon"\n'), MISSING, "20-site.conf:2"),
        (crio('[crio.runtime.runtimes.kata]\nruntime_path = "/opt/kata"\n'), "warning reference.missing", "drops"),
        (crio('[crio.image]\nsignature_policy = "/etc/crio/policy.json"\n'), MISSING, "every pull fails"),
    ],
)
def test_what_crio_names(tmp_path, files, finding, words):
    expect(crio_node(tmp_path, files=files), finding, words)


@pytest.mark.parametrize(("present", "finding"), [(PROGRAM, None), (None, MISSING)])
def test_docker_s_default_runtime(tmp_path, present, finding):
    settings = {
        "exec-opts": ["native.cgroupdriver=systemd"],
        "default-runtime": "gpu",
        "runtimes": {"gpu": {"path": "gpu-run"}},
    }
    expect(docker_node(tmp_path, {DAEMON_JSON: json.dumps(settings), "/usr/bin/gpu-run": present}), finding)


@pytest.mark.parametrize(
    ("version", "crun", "fits"), [("1.29.4", "1.8.1", True), ("1.31.2", "1.14.1", False), ("1.31.2", "1.14.3", True)]
)
def test_crun_against_its_caller(tmp_path, version, crun, fits):
    files = crio('[crio.runtime]\ndefault_runtime = "crun"\n[crio.runtime.runtimes.crun]\nruntime_root = "/run/crun"\n')
    build_node(
        tmp_path, ["os", "kubelet", "joined", "crio"], {"cri-o": version, "kubelet": version, "crun": crun}, files
    )
    expect(tmp_path, None if fits else "error reference.version_mismatch")


@pytest.mark.parametrize(("stamp", "finding"), [("1.7.20", None), ("2.0.1", "error reference.version_mismatch")])
def test_a_shim_that_hides_the_packaged_one(tmp_path, stamp, finding):
    expect(containerd_node(tmp_path, {"/usr/local/bin/containerd-shim-runc-v2": {"program": f"\0v{stamp}\0"}}), finding)


@pytest.mark.parametrize(
    ("change", "drift"),
    [
        ({}, []),
        ({"/opt/cni/bin/bridge": None}, ["warning"]),
        ({RUNC: {"program": "\x001.2.0\0"}}, ["warning"]),
        ({RUNC: {"program": "\x001.1.14\0"}}, ["info"]),
        ({"/opt/cni/bin/ptp": PROGRAM}, ["info"]),
    ],
)
def test_a_baseline_holds_the_programs_and_their_versions(tmp_path, change, drift):
    root, path = (
        containerd_node(tmp_path / "root", {RUNC: {"program": "\x001.1.12\0"}}),
        str(tmp_path / "baseline.json"),
    )
    run_module("node_baseline", root, path=path, state="recorded")
    findings = run_module("node_baseline", write_tree(root, change), path=path, state="compared")["findings"]
    assert [(each["id"], each["severity"]) for each in findings] == [("drift.called_programs", each) for each in drift]
