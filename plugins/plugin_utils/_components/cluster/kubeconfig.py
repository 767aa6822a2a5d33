"""A kubeconfig's current context, as client-go's tools/clientcmd reads it. Only its outline leaves the node."""

from __future__ import annotations

import base64
import posixpath
from dataclasses import dataclass
from urllib.parse import urlsplit

from ....module_utils._core.errors import FileProblem
from ....module_utils._core.origin import Origin, Setting
from ....module_utils._fs.files import Files
from ....module_utils._fs.summary import OUTLINE
from ....module_utils._host.certificates import Certificate, find_certificates
from ..._formats import yaml_file
from ..base.references import certificates_in
from .located import Located, Place


@dataclass(frozen=True)
class Certificates:
    """What a `certificate-authority` or `client-certificate` gives, from a file or from its `-data` twin."""

    found: tuple[Certificate, ...]
    origin: Origin
    path: str | None = None


@dataclass(frozen=True)
class Kubeconfig:
    path: str
    host: str
    port: int
    server_origin: Origin
    authority: Certificates | None
    client: Certificates | None
    key_file: Setting | None
    token_file: Setting | None
    # The program of an `exec` credential plugin, where its outline shows it.
    plugin: Setting | None
    has_own_proxy: bool


def read_kubeconfig(files: Files, path: str) -> Kubeconfig | None:
    """None when absent. Raises FileProblem for one that its program refuses."""
    text = files.summary(OUTLINE, path)
    if text is None:
        return None
    reader = _Reader(path, yaml_file.parse(text, path), files)
    if not reader.document.data:
        raise FileProblem(path, "it is empty")
    context = reader.chosen("context", ("current-context",))
    cluster = reader.chosen("cluster", (*context, "cluster"))
    user = reader.chosen("user", (*context, "user")) if reader.document.get((*context, "user")) else ("", "")
    host, port = reader.server((*cluster, "server"))
    authority, client = (
        reader.certificates(cluster, "certificate-authority"),
        reader.certificates(user, "client-certificate"),
    )
    if authority and reader.document.get((*cluster, "insecure-skip-tls-verify")) is True:
        raise reader.problem("insecure-skip-tls-verify may not stand beside a certificate authority", cluster)
    key_file, command = reader.file((*user, "client-key")), reader.document.get((*user, "exec", "command"))
    if client and not key_file and not reader.document.get((*user, "client-key-data")):
        raise reader.problem("the client certificate has no client-key or client-key-data", user)
    return Kubeconfig(
        path,
        host,
        port,
        reader.origin((*cluster, "server")),
        authority,
        client,
        key_file,
        reader.file((*user, "tokenFile")),
        Setting(command, reader.origin((*user, "exec", "command"))) if str(command).startswith("/") else None,
        bool(reader.document.get((*cluster, "proxy-url"))),
    )


@dataclass(frozen=True)
class _Reader(Located):
    files: Files

    def chosen(self, kind: str, named_at: Place) -> Place:
        listed, name = self.document.data.get(f"{kind}s"), self.document.get(named_at) or ""
        for at, item in enumerate(listed if isinstance(listed, list) else ()):
            if isinstance(item, dict) and (item.get("name") or "") == name:
                return f"{kind}s", at, kind
        raise self.problem(f"`{named_at[-1]}` is missing, or names nothing in `{kind}s`", named_at)

    def server(self, keys: Place) -> tuple[str, int]:
        text = str(self.document.get(keys) or "")
        try:
            url = urlsplit(text if "://" in text else f"https://{text}")
            if not url.hostname or url.scheme not in ("https", "http") or set(url.netloc) & set(" {}"):
                raise ValueError
            return url.hostname, url.port or (443 if url.scheme == "https" else 80)
        except ValueError:
            raise self.problem("`server` must be a URL such as https://api.example:6443", keys) from None

    def file(self, keys: Place) -> Setting | None:
        name = self.document.get(keys)
        return Setting(posixpath.join(posixpath.dirname(self.path), str(name)), self.origin(keys)) if name else None

    def certificates(self, table: Place, key: str) -> Certificates | None:
        file, inline = self.file((*table, key)), (*table, f"{key}-data")
        if not (data := self.document.get(inline)):
            if file is None:
                return None
            return Certificates(tuple(certificates_in(self.files, file.value)), file.origin, file.value)
        if file:
            raise self.problem(f"{key} and {key}-data may not both be given", inline)
        try:
            found = find_certificates(base64.b64decode(str(data)))
        except ValueError:
            found = []
        if not found:
            raise self.problem(f"{key}-data is not a PEM certificate in base64", inline)
        return Certificates(tuple(found), self.origin(inline))
