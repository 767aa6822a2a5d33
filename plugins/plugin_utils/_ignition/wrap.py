"""Small configs that carry a large one to a machine: a pointer to its URL, and VMware's guestinfo."""

from __future__ import annotations

import base64
import gzip
from datetime import UTC, datetime
from typing import Any

from ...module_utils._core.errors import Invalid, Refusal
from ...module_utils._host.certificates import read_authorities
from ...module_utils._ignition.config import read_config
from ...module_utils._ignition.document import Document
from ...module_utils._ignition.fetch import UNSENDABLE, can_send
from ...module_utils._ignition.image import ANY_IMAGE
from ...module_utils._ignition.limits import Budget
from ...module_utils._ignition.report import Report
from ...module_utils._ignition.specs import Spec
from ...module_utils._ignition.translate import serialize
from ...module_utils._ignition.urls import encode_data

# Reports of vSphere's limit for one value conflict, and this is the lowest.
GUESTINFO_WARNING_BYTES = 64 * 1024
GUESTINFO_KEY = "guestinfo.ignition.config.data"


def pointer(
    url: str,
    spec: Spec,
    *,
    timeout: int,
    expected_hash: str | None = None,
    authority: bytes | None = None,
    headers: dict[str, str] | None = None,
    replace: bool = False,
) -> bytes:
    if not url or timeout < 1:
        raise Refusal("a pointer needs a URL, and a timeout of at least 1 second")
    reference: dict[str, Any] = {"source": url}
    if expected_hash is not None:
        reference["verification"] = {"hash": _named_hash(expected_hash)}
    if headers:
        if not can_send(headers):
            raise Refusal(f"{UNSENDABLE}; pass a value from a file through `trim`")
        reference["httpHeaders"] = [{"name": name, "value": value} for name, value in headers.items()]
    ignition: dict[str, Any] = {
        "version": str(spec),
        "config": {"replace": reference} if replace else {"merge" if spec.major == 3 else "append": [reference]},
        "timeouts": {"httpTotal": timeout},
    }
    if authority is not None:
        ignition["security"] = {"tls": {"certificateAuthorities": _authorities(authority)}}
    return require_valid("the pointer", serialize({"ignition": ignition}))


def _named_hash(text: str) -> str:
    """Also takes bare digits and `sha512:digits`, as Ansible's own modules write them."""
    digits = text.strip().lower().replace(":", "-")
    if not set(digits.rpartition("-")[2]) <= set("0123456789abcdef"):
        raise Refusal("`hash` must be hex digits, with or without sha512- or sha256- before them")
    return digits if "-" in digits else f"sha{len(digits) * 4}-{digits}"


def _authorities(pem: bytes) -> list[dict[str, str]]:
    """One entry for each certificate, since older releases read only the first of a bundle."""
    try:
        certificates = read_authorities(pem.strip() + b"\n", whole_bundle=True)
    except Invalid as error:
        raise Refusal(f"`authority` must be PEM certificates and nothing else: {error}") from None
    problems = [certificate.problem(datetime.now(UTC)) for certificate in certificates]
    if all(problems):
        raise Refusal(f"the certificate in `authority` {problems[0]}")
    blocks = (base64.encodebytes(der) for der in dict.fromkeys(certificate.der for certificate in certificates))
    return [{"source": encode_data(b"-----BEGIN CERTIFICATE-----\n%s-----END CERTIFICATE-----\n" % b)} for b in blocks]


def guestinfo(config: bytes, compress: bool) -> dict[str, str]:
    require_valid("the config", config)
    packed = gzip.compress(config, mtime=0) if compress else config
    return {
        GUESTINFO_KEY: base64.b64encode(packed).decode(),
        GUESTINFO_KEY + ".encoding": "gzip+base64" if compress else "base64",
    }


def require_valid(name: str, data: bytes) -> bytes:
    report = Report()
    read_config(Document(name, Budget().spend(data)), ANY_IMAGE, report)
    if errors := [finding.message for finding in report.findings if finding.severity == "error"]:
        raise Refusal(f"{name} would not work: " + "; ".join(errors[:5]))
    return data
