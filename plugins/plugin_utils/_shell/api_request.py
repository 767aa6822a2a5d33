"""The kubelet's request for its Node, made by curl. The key and the token stay on the node: we only say where."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Mapping
from typing import Any

from ...module_utils._core.errors import Undecidable
from ...module_utils._fs.outline import only_certificates
from ...module_utils._fs.summary import OUTLINE, PEM
from ...module_utils._live.api_server import Request
from ...module_utils._live.kubeconfig import Kubeconfig
from .answers import Answer, Answers
from .curl import CANNOT_CONNECT, NO_CURL, TIMED_OUT, UNABLE, complaint, os_error
from .files import ShellFiles

# curl's exit statuses; libcurl-errors(3).
_NO_ADDRESS, _BAD_LOCAL_FILE = (5, 6), (58, 77)


class _PublicParts(ShellFiles):
    """The kubeconfig with its credentials numbered, and of any other file its certificates."""

    def __init__(self, answers: Answers, kubeconfig: str) -> None:
        super().__init__(answers)
        self._kubeconfig = kubeconfig

    def content(self, real: str) -> bytes:
        if real == self.resolve(self._kubeconfig):
            return self.excerpt(OUTLINE, real)
        entry = self.entry(real)
        return self.excerpt(PEM, real).replace(b"\0", b"\n") or (b"withheld" if entry and entry.size else b"")


class CurlRequest(Request):
    def __init__(
        self, answers: Answers, kubeconfig: str, environment: Mapping[str, str], name: str, seconds: float
    ) -> None:
        super().__init__(_PublicParts(answers, kubeconfig), kubeconfig, environment, name, seconds)
        self._answers = answers
        self._authority = self._certificate = ""
        self._key_place = ("", "")

    def _place(self, config: Kubeconfig, inline: str, named: str) -> tuple[str, str]:
        """The real path of a credential's file, and its number in there unless it is the whole file."""
        if value := str(config.values.get(inline) or ""):
            numbered = re.fullmatch(r"withheld(\d+)", value)
            if not numbered:
                raise Undecidable(f"{inline} in the kubeconfig cannot be read through sh")
            return self._files.resolve(self._path), numbered[1]
        if not config.named_file(named):
            return "", ""
        return self._files.resolve(posixpath.join(posixpath.dirname(self._path), str(config.values[named]))), ""

    def _trust(self, config: Kubeconfig) -> None:
        self._is_insecure = str(config.values.get("insecure-skip-tls-verify")).lower() == "true"
        self._authority = "" if self._is_insecure else _for_curl(config.pem("certificate-authority"))
        self._token_place = self._place(config, "token", "tokenFile")

    def _use_key(self, certificate: bytes, config: Kubeconfig) -> None:
        self._certificate = _for_curl(certificate)
        self._key_place = self._place(config, "client-key-data", "client-key")

    def _curl_options(self, target: str) -> str:
        name = f"[{self._server_name}]" if ":" in self._server_name else self._server_name
        options = {
            "url": f"https://{name}:{self._port}{self._url.path.rstrip('/')}{target}",
            "connect-to": f"::{self.answer['server']}",
            "proxy": self._proxy.geturl() if self._proxy else "",
            "noproxy": "",
        }
        if self._authority:
            options |= {"cacert": "/dev/fd/4", "capath": "/dev/null"}
        if self._certificate:
            options |= {"cert": "/dev/fd/5", "key": "/dev/fd/3"}
        lines = [f"{option} = {json.dumps(value)}" for option, value in options.items()]
        return "\n".join([*lines, *["insecure"] * self._is_insecure])

    def _ask(self, target: str) -> Answer | None:
        given = (self._authority, self._certificate, *self._key_place, *self._token_place)
        return self._answers.to("api", self._curl_options(target), *given)

    def _get(self, target: str) -> tuple[int, Any]:
        answer = self._ask(target)
        if answer is None:
            self._ask("/version")  # It follows every answer.
        if answer is None or answer.status in UNABLE:
            raise Undecidable(NO_CURL)
        if answer.status in _BAD_LOCAL_FILE:
            raise Undecidable(complaint(answer.error))
        body, _, written = answer.body.rpartition(b"\n")
        status, connected, secured, tunnel = map(float, written.split() or [b"0"] * 4)
        if not answer.status:
            try:
                return int(status), json.loads(body)
            except (ValueError, RecursionError):
                return int(status), None
        if answer.status in _NO_ADDRESS or "Resolving timed out" in answer.error:
            self._reach("lookup")
        elif self._proxy and tunnel != 200 and answer.status != CANNOT_CONNECT and (tunnel or connected):
            self._reach("proxy")
            if tunnel:
                raise Undecidable(f"it answered HTTP {tunnel:.0f}")
        elif answer.status == CANNOT_CONNECT or (answer.status == TIMED_OUT and not connected):
            self._reach("connect")
        else:
            self._reach("answer" if secured and "certificate" not in answer.error else "tls")
        raise _in_pythons_words(os_error(answer.status, answer.error))


def _for_curl(pem: bytes) -> str:
    """Without the first line of a withheld key. What holds no certificate stays, so that curl refuses it."""
    text = pem.decode("ascii", "ignore")
    return only_certificates(text) or text


def _in_pythons_words(error: OSError) -> OSError:
    """The checks choose a remedy by OpenSSL's words, which curl has its own for."""
    said = str(error)
    if re.search("subject name.*match", said):
        return OSError(f"host name mismatch: {said.removeprefix('SSL: ')}")
    return OSError(said.partition("problem: ")[2]) if "certificate problem: " in said else error
