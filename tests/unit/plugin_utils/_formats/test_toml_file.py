import random
import sys
import tomllib

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import (
    FileProblem,
    NodereadyError,
    Refusal,
    Unreadable,
)
from ansible_collections.nodeready.k8s.plugins.plugin_utils._formats import toml_file
from ansible_collections.nodeready.k8s.plugins.plugin_utils._formats.document import same

from tests.support.random_data import REMOVE, apply_edit, random_edit, random_mapping, random_toml


def test_lines():
    text = '\ufeffa = """\n[x]\n"""\n[t."i.o"] # c\r\n'
    text += "l = [\n 1, # ]\n {k = 1979-05-27 07:32:00Z},\n]\n[[r]]\n[[r]]\nd.'e' = 1\n"
    document = toml_file.parse(text, "/f")
    wanted = [("a",), ("x",), ("t", "i.o"), ("t", "i.o", "l", 1, "k"), ("r", 1), ("r", 1, "d", "e")]
    assert [document.line(keys) for keys in wanted] == [1, None, 4, 7, 10, 11]


def test_a_line_break_in_an_inline_table_is_read_and_reported():
    document = toml_file.parse("x = 1\na = { # why\n b = 1,\n c = 2\n}\nd = 3\n", "/f")
    assert (document.data["a"], document.broken_inline_table, document.line(("a", "c"))) == ({"b": 1, "c": 2}, 2, 4)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("[CANARY]\n[CANARY]\n", 2, "declared twice"),
        ("CANARY = 1\nCANARY = 2\n", 2, "already has a value"),
        ("a = {CANARY = 1, CANARY = 2}", 1, "already has a value"),
        ("CANARY = {}\nCANARY.b = 1\n", 2, "inline table"),
        ('a = "CANARY\nb = 1', 1, "not closed"),
        ("a = {\n b = 1\n}\nc = CANARY\n", 4, "invalid value"),
        ("a = [1,\n", 1, "invalid value"),
    ],
)
def test_a_broken_file_is_explained_without_quoting_it(text, line, cause):
    with pytest.raises(FileProblem, match=cause) as caught:
        toml_file.parse(text, "/f")
    assert caught.value.line == line
    assert "CANARY" not in str(caught.value)


@pytest.mark.parametrize("text", ["a = " + "[" * 100_000, "a." * 100_000 + "a = 1", "a = " + "9" * 100_000], ids=len)
def test_our_own_limits_are_not_called_a_broken_file(text):
    with pytest.raises(Unreadable):
        toml_file.parse(text, "/f")


@pytest.mark.parametrize(
    ("text", "keys", "value", "expected"),
    [
        ("", ("p", "i.o", "k"), True, '[p."i.o"]\n  k = true\n'),
        ("[t]\n\tk   = 'a' # why\n", ("t", "k"), "b", "[t]\n\tk   = 'b' # why\n"),
        ("[t]\r\n\tk = 1\r\n\r\n# u\r\n[u]\r\n", ("t", "n"), 2, "[t]\r\n\tk = 1\r\n\tn = 2\r\n\r\n# u\r\n[u]\r\n"),
        ("[t]\nr.c.type = 1\nz = 2\n", ("t", "r", "c", "o", "S"), 3, "[t]\nr.c.type = 1\nr.c.o.S = 3\nz = 2\n"),
        ("# t\n[t.o]\nS = 1\n", ("t", "type"), 2, "[t]\ntype = 2\n\n# t\n[t.o]\nS = 1\n"),
        ("[t]\nk = 1\n\n[u]\n", ("t", "o", "S"), 2, "[t]\nk = 1\n\n[t.o]\nS = 2\n\n[u]\n"),
        ("\ufeff# t\n[t]\n", ("version",), 2, "\ufeffversion = 2\n\n# t\n[t]\n"),
        ("t = {a = 1}", ("t", "b"), 2, "t = {a = 1, b = 2}"),
        ('l = [\n  "a", # one\n  "b", # two\n]\n', ("l",), ["b", "c"], 'l = [\n  "b", # one\n  "c", # two\n]\n'),
        ('l = ["cri", "zfs"] # off\n', ("l", 0), REMOVE, 'l = ["zfs"] # off\n'),
        ("v = 2\n\n[t]\nk = 1\n\n[u]\n", ("t",), REMOVE, "v = 2\n\n[u]\n"),
    ],
)
def test_the_smallest_edit(text, keys, value, expected):
    assert apply_edit(toml_file, text, keys, value) == expected


def test_null_is_refused():
    with pytest.raises(Refusal, match="no null"):
        toml_file.set_value("", "/f", ("a",), None)


def test_only_an_edit_needs_tomlkit(monkeypatch):
    monkeypatch.setitem(sys.modules, "tomlkit", None)
    assert toml_file.set_value("a = 1", "/f", ("a",), 1) == "a = 1"
    with pytest.raises(NodereadyError, match="pip install tomlkit"):
        toml_file.set_value("a = 1", "/f", ("a",), 2)


def test_random_edits_give_the_intended_data_and_keep_comments():
    for seed in range(600):
        rng = random.Random(seed)
        data = random_mapping(rng, null=False)
        text = random_toml(rng, data)
        comments = text.count("# own line")
        for _ in range(4):
            keys, value, data = random_edit(rng, data, null=False)
            text = apply_edit(toml_file, text, keys, value)
            assert same(tomllib.loads(text), data), seed
            assert text.count("# own line") == comments, seed
            assert text.count("\r\n") in (0, text.count("\n")), seed
