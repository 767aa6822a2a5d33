"""The programs and files that the kubelet's flags, settings and kubeconfig name."""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils._collect.paths import Paths
from ....module_utils._core.origin import Origin, Setting
from ....module_utils._systemd.launch import BINARY_FOLDERS
from ..base.references import Kind, Reference
from ..kubelet.providers import PROVIDERS_FLAG, provider_files, providers_in
from ..node import Node

PREFETCH = Paths(programs=("kubeadm",))
_NO_START = "the kubelet does not start"


def _needed(kind: Kind, role: str, given: Setting | None, link: str = "kubelet") -> Iterator[Reference]:
    if given and str(given.value).startswith("/"):
        yield Reference(kind, given.value, role, given.origin, _NO_START, link=link, part="kubelet")


def start_files(node: Node) -> Iterator[Reference]:
    """Those that a joined kubelet opens as it starts."""
    kubelet = node.kubelet
    if not node.identity.applies:
        return
    if not node.identity.can_bootstrap:
        yield from _needed("file", "--kubeconfig", kubelet.flags.setting("kubeconfig"))
    providers = kubelet.flags.setting(PROVIDERS_FLAG)
    is_folder = providers and node.files.is_dir(str(providers.value))
    yield from _needed("folder" if is_folder else "file", f"--{PROVIDERS_FLAG}", providers)
    yield from _needed("certificate", "clientCAFile", kubelet.setting("authentication", "x509", "clientCAFile"))
    certificate, key = kubelet.setting("tlsCertFile"), kubelet.setting("tlsPrivateKeyFile")
    if certificate and certificate.value and key and key.value:
        yield from _needed("certificate", "tlsCertFile", certificate)
        yield from _needed("key", "tlsPrivateKeyFile", key)


def credentials(node: Node) -> Iterator[Reference]:
    config = node.identity.kubeconfig
    if config is None or node.identity.can_bootstrap:
        return
    for name, link, given in (
        ("certificate-authority", "cluster", config.authority),
        ("client-certificate", "identity", config.client),
    ):
        if given and given.path:
            yield from _needed("certificate", f"the kubeconfig's {name}", Setting(given.path, given.origin), link)
    yield from _needed("key", "the kubeconfig's client-key", config.key_file, "identity")
    yield from _needed("file", "the kubeconfig's tokenFile", config.token_file, "identity")
    if config.plugin:
        role, effect = "the kubeconfig's credential plugin", "the API server turns the kubelet away"
        yield Reference("program", config.plugin.value, role, config.plugin.origin, effect, link="identity")


def credential_providers(node: Node) -> Iterator[Reference]:
    """RegisterCredentialProviderPlugins in pkg/credentialprovider/plugin looks for each as the kubelet starts."""
    kubelet = node.kubelet
    folder = kubelet.flags.value("image-credential-provider-bin-dir") if kubelet.unit.state == "loaded" else None
    if not folder:
        return
    for path, document in provider_files(kubelet).items():
        for keys in (("providers", at, "name") for at in range(len(providers_in(document)))):
            if name := document.get(keys):
                origin, role = Origin(path, document.line(keys)), "an image credential provider"
                yield Reference("program", f"{folder.rstrip('/')}/{name}", role, origin, _NO_START, link="kubelet")


def kubeadm(node: Node) -> Iterator[Reference]:
    """A unit that reads kubeadm's flags waits for kubeadm."""
    kubelet = node.kubelet
    if kubelet.embedded or kubelet.unit.state != "loaded" or not node.provisioner.uses_kubeadm:
        return
    for source in kubelet.service.environment_files:
        if source.path.endswith("/kubeadm-flags.env"):
            effect = "the node cannot be upgraded" if kubelet.joined else "the node cannot join"
            role, severity = "the program that writes the kubelet's flags", "info" if kubelet.joined else "error"
            yield Reference("program", "kubeadm", role, source.origin, effect, severity, "kubelet", BINARY_FOLDERS)
