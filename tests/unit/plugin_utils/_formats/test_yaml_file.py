import random

import pytest
import yaml
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import FileProblem, Refusal, Unreadable
from ansible_collections.nodeready.k8s.plugins.plugin_utils._formats import yaml_file, yaml_reader
from ansible_collections.nodeready.k8s.plugins.plugin_utils._formats.document import same

from tests.support.random_data import REMOVE, apply_edit, random_edit, random_mapping


@pytest.fixture(autouse=True, params=["libyaml", "python"])
def scanner(request, monkeypatch):
    if request.param == "python":
        monkeypatch.setattr(yaml_reader, "_LOADER", yaml.SafeLoader)


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("", {}),
        ("# only\n---\n", {}),
        ("a: 1\n---\nb: [", {"a": 1}),
        ('{\n\t"a": "\\ud83d\\ude00\\/"\n}', {"a": "😀/"}),
        ("a: [y, Off, 'no', ~, 010, 0x1F, 1_000, 1e3]", {"a": [True, False, "no", None, 8, 31, 1000, 1000.0]}),
        ("a: [1:30, 2024-01-01, =, 0s, !!str 1]", {"a": ["1:30", "2024-01-01", "=", "0s", "1"]}),
        ("1: a\non: b", {"1": "a", "true": "b"}),
        ("x: &x {a: 1, b: 1}\nz: {a: 2, <<: *x, b: 2}", {"x": {"a": 1, "b": 1}, "z": {"a": 1, "b": 2}}),
    ],
)
def test_values_are_read_as_go_reads_them(text, data):
    assert same(yaml_file.parse(text, "/f").data, data)


def test_lines_and_duplicates():
    document = yaml_file.parse("\ufeff# é😀\r\na: 1\r\nb:\r\n# - x\r\n- 1\r\n- c: 2\r\na: 3\r\n", "/f")
    assert [document.line(keys) for keys in [("a",), ("b", 0), ("b", 1, "c"), ("x",)]] == [7, 5, 6, None]
    assert document.duplicates == [(("a",), 7)]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("a: 1\n\tb: CANARY\n", 2),
        ("a: 1\nb: *CANARY\n", 2),
        ("a: 1\nb: !CANARY!x c\n", 2),
        ("a: 1\nb: CANARY: c\n", 2),
        ("a: 1\nb: CANARY\udcff\n", 2),
        ("a: &x [*x]", 1),
        ("- CANARY", 1),
    ],
)
def test_a_broken_file_is_explained_without_quoting_it(text, line):
    with pytest.raises(FileProblem) as caught:
        yaml_file.parse(text, "/f")
    assert caught.value.line == line
    assert "CANARY" not in str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        "a: " + "[" * 100_000,
        "k0: &k0 x\n" + "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(30)),
        "k0: &k0 x\n" + "".join(f"k{n + 1}: &k{n + 1} [*k{n}]\n" for n in range(100)),
    ],
    ids=["depth", "alias bomb", "depth through aliases"],
)
def test_our_own_limits_are_not_called_a_broken_file(text):
    with pytest.raises(Unreadable):
        yaml_file.parse(text, "/f")


@pytest.mark.parametrize(
    ("text", "keys", "value", "expected"),
    [
        ("é: 😀\nd: old   # why\n", ("d",), "systemd", "é: 😀\nd: systemd   # why\n"),
        ("d: 'old'\n", ("d",), "new", "d: 'new'\n"),
        ("d: # unset\n", ("d",), "no", 'd: "no" # unset\n'),
        ("d: # unset\ne: 1\n", ("d", "x"), 1, "d: # unset\n  x: 1\ne: 1\n"),
        ("\ufeffa: 1\r\n# end", ("b",), [1], "\ufeffa: 1\r\nb:\r\n  - 1\r\n# end"),
        ("a:\n    b: 1", ("c", "d"), 2, "a:\n    b: 1\nc:\n    d: 2\n"),
        ("a: |\n  text\n\n---\nz: 1\n", ("b",), 1, "a: |\n  text\nb: 1\n\n---\nz: 1\n"),
        ("# note\n---\n", ("a",), 1, "# note\n---\na: 1\n"),
        ("# note", ("a",), 1, "# note\na: 1\n"),
        ("a:\n- x # one\n- z # two\n", ("a",), ["z"], "a:\n- z # two\n"),
        ("a: [\n  x # one\n]\n", ("a", 1), "z", "a: [\n  x, # one\n  z\n]\n"),
        ("a: # why\n  b: 1\nc: 2\n", ("a", "b"), REMOVE, "a: {} # why\nc: 2\n"),
        ("a: 1\n# stays\nb: 2\na: 3\n", ("a",), REMOVE, "# stays\nb: 2\n"),
        ('{\n\t"a": 1\n}\n', ("b",), "x", '{\n\t"a": 1,\n\t"b": "x"\n}\n'),
    ],
)
def test_the_smallest_edit(text, keys, value, expected):
    assert apply_edit(yaml_file, text, keys, value) == expected


@pytest.mark.parametrize("keys", [("a", "x"), ("b", "x")])
def test_an_edit_that_an_alias_would_spread_is_refused(keys):
    with pytest.raises(Refusal):
        yaml_file.set_value("a: &a {x: 1}\nb: *a\n", "/f", keys, 2)


def test_random_edits_give_the_intended_data_and_keep_comments():
    for seed in range(250):
        rng = random.Random(seed)
        data = {"first": 1, **random_mapping(rng)}
        style = {"default_flow_style": rng.choice([False, False, None, True]), "indent": rng.choice([2, 4])}
        body = yaml.safe_dump(data, allow_unicode=True, sort_keys=False, width=rng.choice([20, 200]), **style)
        text = f"# head\n{body}# tail\n".replace("\n", rng.choice(["\n", "\r\n"]))
        for _ in range(4):
            keys, value, data = random_edit(rng, data)
            text = apply_edit(yaml_file, text, keys, value)
            assert same(yaml.safe_load(text) or {}, data), seed
            assert text.startswith("# head") and "# tail" in text, seed
            assert text.count("\r\n") in (0, text.count("\n")), seed
