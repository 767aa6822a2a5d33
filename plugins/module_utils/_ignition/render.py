"""A config with everything that it includes merged in. Source: coreos/ignition internal/exec/config_fetcher.go."""

from __future__ import annotations

from datetime import datetime, timezone

from .._core.errors import Invalid
from .._host.certificates import Certificate, read_authorities
from .config import Config, read_config
from .document import Document, Place
from .limits import MAX_CHAIN, MAX_CONFIGS, TooLarge
from .resources import Resources
from .rules import EXPIRED_CERTIFICATE, INCLUDE_LOOP, INVALID_CERTIFICATE, NO_EFFECT, NO_TIMEOUT
from .section import Section, is_empty, merge
from .urls import scheme_of, shown_url

_CA_BUNDLES = (2, 4)  # before this release only the first certificate of an authority is read


class Renderer:
    def __init__(self, resources: Resources, now: datetime | None = None) -> None:
        self.resources = resources
        self.report = resources.report
        self.now = now or datetime.now(timezone.utc)
        self.configs: list[Config] = []
        self._opened = 0
        self._authorities: dict[str, list[tuple[Section, Certificate]]] = {}
        self._uses_https = False

    def render(self, name: str, data: bytes) -> Section | None:
        """None when the first config cannot be read. Children that cannot be read are left out and reported."""
        try:
            document = Document(name, self.resources.budget.spend(data))
        except TooLarge as error:
            self.report.skip("ignition.config", Place(Document(name, b"")), f"not checked, because {error}")
            return None
        rendered = self._render(document, None, ())
        self._check_authority_dates()
        return rendered

    def _render(self, document: Document, inherited: Section | None, chain: tuple[str, ...]) -> Section | None:
        self._opened += 1
        config = read_config(document, self.resources.image, self.report)
        if config is None:
            return None
        self.configs.append(config)
        if not config.is_valid:
            if not is_empty(config.root.part("ignition", "config")):
                place = config.root.place("ignition", "config")
                self.report.skip("ignition.config", place, "not followed until the errors in this config are corrected")
            return None
        merged, own = config.root, config.root.part("ignition")
        self._uses_https |= '"https:' in document.text
        settings = _fetch_settings(own, inherited)
        self._trust(config, settings)
        replacement = own.part("config", "replace")
        if "source" in replacement and (replacement["source"] or config.spec.major == 3):
            self._report_discarded(merged)
            return self._include(replacement, settings, chain, inherited=None)
        for reference in own.entries("config", "merge") + own.entries("config", "append"):
            if child := self._include(reference, settings, chain, inherited=settings):
                merged = merge(merged, child, by_key=all(config.spec.major == 3 for config in self.configs))
                settings = _fetch_settings(child.part("ignition"), settings)
        return merged

    def _include(
        self, reference: Section, settings: Section, chain: tuple[str, ...], inherited: Section | None
    ) -> Section | None:
        url, place = reference.text("source"), reference.place("source")
        if url in chain:
            self.report.add(INCLUDE_LOOP, place, f"{shown_url(url)} includes itself, so the boot never ends")
            return None
        if len(chain) >= MAX_CHAIN or self._opened >= MAX_CONFIGS:
            limits = f"the limits are {MAX_CHAIN} levels and {MAX_CONFIGS} configs"
            self.report.skip("ignition.config", place, f"not followed, because {limits}")
            return None
        if scheme_of(url) in ("http", "https") and not settings.part("timeouts").get("httpTotal"):
            self.report.add(NO_TIMEOUT, place, f"while {shown_url(url)} does not answer, the boot waits for ever")
        data = self.resources.load(reference, settings)
        if data is None:
            return None
        if scheme_of(url) in ("data", ""):
            document = Document(place.document.name, data, holder=place)
        else:
            document = Document(self.resources.sources.get(url) or shown_url(url), data)
        return self._render(document, inherited, (*chain, url))

    def _report_discarded(self, root: Section) -> None:
        config = root.part("ignition", "config")
        for section, key in [*((root, key) for key in root), *((config, key) for key in config)]:
            if key not in ("ignition", "replace") and not is_empty(section[key]):
                self.report.add(NO_EFFECT, section.place(key), "Ignition discards this, because `replace` is set")

    def _trust(self, config: Config, settings: Section) -> None:
        whole_bundle = self.resources.image.release(config.spec) >= _CA_BUNDLES
        for entry in config.root.entries("ignition", "security", "tls", "certificateAuthorities"):
            data = None if entry.text("source") in self._authorities else self.resources.load(entry, settings)
            if data is None:
                continue
            try:
                certificates = read_authorities(data, whole_bundle)
            except Invalid as error:
                self.report.add(INVALID_CERTIFICATE, entry.place("source"), f"{error}, so the boot stops")
                continue
            self._authorities[entry.text("source")] = [(entry, certificate) for certificate in certificates]
            self.resources.authorities += [certificate.der for certificate in certificates]

    def _check_authority_dates(self) -> None:
        problems = [
            (entry, found.problem(self.now)) for bundle in self._authorities.values() for entry, found in bundle
        ]
        fatal = self._uses_https and all(problem for _, problem in problems)
        for entry, problem in problems:
            if problem:
                message = f"a certificate authority {problem}" + (", and HTTPS has no other" if fatal else "")
                self.report.add(
                    EXPIRED_CERTIFICATE, entry.place("source"), message, severity="error" if fatal else "warning"
                )


def _fetch_settings(ignition: Section, inherited: Section | None) -> Section:
    settings = Section(ignition.kind, ignition.document, ignition.steps)
    settings.update({key: ignition[key] for key in ("timeouts", "proxy") if key in ignition})
    return merge(inherited, settings, by_key=True) if inherited else settings
