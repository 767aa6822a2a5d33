"""Every finding id is named in a test, so that none can be renamed or stop working unseen."""

import re

from ansible_collections.nodeready.k8s.plugins.plugin_utils._checks import catalog

from tests.support.ansible import CHECKOUT

TESTS = {
    path.relative_to(CHECKOUT).as_posix(): path.read_text(encoding="utf-8")
    for pattern in ("tests/**/test_*.py", "tests/cases/*.yml", "molecule/**/test_*.py")
    for path in CHECKOUT.glob(pattern)
}
NAMED = {name for text in TESTS.values() for name in re.findall(r"\b[a-z_]+\.[a-z0-9_]+\b", text)}


def is_named(rule_id):
    """The tests of one family, which have it in their path, may leave the family out."""
    family, _, name = rule_id.partition(".")
    return rule_id in NAMED or any(family in path and f'"{name}"' in text for path, text in TESTS.items())


def test_every_id_is_named_in_a_test():
    assert [rule_id for rule_id in catalog.rules() if not is_named(rule_id)] == []
