import importlib
import re
from collections import Counter

from ansible_collections.nodeready.k8s.plugins.module_utils._core.findings import DISRUPTIONS, SEVERITIES, Rule
from ansible_collections.nodeready.k8s.plugins.plugin_utils._checks import catalog

from scripts.findings_reference import CHECKOUT, PAGE, render

PAGES = [CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md")]


def every_rule():
    names = (
        ".".join(path.relative_to(CHECKOUT).with_suffix("").parts) for path in CHECKOUT.glob("plugins/*_utils/**/*.py")
    )
    modules = [importlib.import_module(f"ansible_collections.nodeready.k8s.{name}") for name in names]
    named = (each for module in modules for each in (*vars(module).values(), *getattr(module, "RULES", ())))
    return {each for each in named if isinstance(each, Rule)}


def test_the_catalog_has_every_rule_in_the_code():
    assert every_rule() == set(catalog.rules().values())


def test_the_findings_reference_is_up_to_date():
    assert PAGE.read_text() == render(), "run `make docs`"


def test_each_id_is_well_formed_and_has_one_rule():
    rules = every_rule()
    assert [name for name, count in Counter(rule.id for rule in rules).items() if count > 1] == []
    for rule in rules:
        assert re.fullmatch(r"[a-z_]+\.[a-z0-9_]+", rule.id)
        assert rule.severity in SEVERITIES and rule.disruption in DISRUPTIONS


def test_links_to_sections_lead_to_a_heading():
    for page in PAGES:
        for link, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)\)", page.read_text()):
            headings = re.findall(r"^#+ (.*)", (page.parent / (link or page.name)).read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], page.name


def test_links_between_pages_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert links and [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
