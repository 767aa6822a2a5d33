import json
import random

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import FileProblem, Refusal, Unreadable
from ansible_collections.nodeready.k8s.plugins.plugin_utils._formats import json_file
from ansible_collections.nodeready.k8s.plugins.plugin_utils._formats.document import same

from tests.support.random_data import apply_edit, random_edit, random_mapping


def test_lines_and_duplicates():
    document = json_file.parse('\ufeff{\r\n"a": 1,\r\n"b": [\r\n1,\r\n{"c": 2}],\r\n"a": 3}', "/f")
    assert document.data == {"a": 3, "b": [1, {"c": 2}]}
    assert [document.line(keys) for keys in [("a",), ("b", 0), ("b", 1, "c"), ("b", 2), ("x",)]] == [
        6,
        4,
        5,
        None,
        None,
    ]
    assert document.duplicates == [(("a",), 6)]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('{\n"a": "CANARY",\n}', 2, "trailing comma"),
        ('{\n"a": NaN}', 2, "expected a value"),
        ('{\n// CANARY\n"a": 1}', 2, "no comments"),
        ('{"a": "CANARY\n"}', 1, "not closed"),
        ('{"a": 1\n"CANARY": 2}', 2, "expected a comma"),
        ('{"a": [1\n', 1, "ends too early"),
        ("{}\n{}", 2, "after the closing"),
        ('["CANARY"]', 1, "not a JSON object"),
    ],
)
def test_a_broken_file_is_explained_without_quoting_it(text, line, cause):
    with pytest.raises(FileProblem, match=cause) as caught:
        json_file.parse(text, "/f")
    assert caught.value.line == line
    assert "CANARY" not in str(caught.value)


@pytest.mark.parametrize("text", ['{"a":' + "[" * 100_000, '{"a":' + "9" * 100_000 + "}"], ids=["depth", "digits"])
def test_our_own_limits_are_not_called_a_broken_file(text):
    with pytest.raises(Unreadable):
        json_file.parse(text, "/f")


def test_mend_removes_only_commas_that_follow_a_last_item():
    assert json_file.mend('{"a": ",}\\",]", "b": [1,\n],\r\n}') == '{"a": ",}\\",]", "b": [1\n]\r\n}'
    assert json_file.mend('{"a": [,], "b": [1,,]}') == '{"a": [,], "b": [1,,]}'


@pytest.mark.parametrize(
    ("text", "keys", "value", "expected"),
    [
        ("", ("a", 0), "x", '{\n  "a": [\n    "x"\n  ]\n}\n'),
        ('{"a": 1}', ("b", "c"), True, '{"a": 1, "b": {"c": true}}'),
        ('{\r\n\t"a":1\r\n}', ("b", "c"), 2, '{\r\n\t"a":1,\r\n\t"b": {\r\n\t\t"c": 2\r\n\t}\r\n}'),
        ('\ufeff{"a": [ "x" ,"y" ]}', ("a",), ["x", "z"], '\ufeff{"a": [ "x" ,"z" ]}'),
        ('{"a": 1, "a": 2}', ("a",), 3, '{"a": 1, "a": 3}'),
        ('{"a": 1}', ("a",), True, '{"a": true}'),
        ('{"\udcff": 1.0e0}', ("\udcff",), 1.0, '{"\udcff": 1.0e0}'),
    ],
)
def test_set_value_makes_the_smallest_edit(text, keys, value, expected):
    assert json_file.set_value(text, "/f", keys, value) == expected


def test_remove_takes_every_duplicate_and_ignores_what_is_absent():
    assert json_file.remove('{\n "a": 1,\n "b": 2,\n "a": 3\n}', "/f", ("a",)) == '{\n "b": 2\n}'
    assert json_file.remove('{"a": 1}', "/f", ("a", "b")) == '{"a": 1}'


@pytest.mark.parametrize(("keys", "value"), [(("a", "b"), 1), (("l", 2), 1), (("x",), float("nan")), ((), {})])
def test_an_impossible_edit_is_refused(keys, value):
    with pytest.raises(Refusal):
        json_file.set_value('{"a": 1, "l": [0]}', "/f", keys, value)


def test_random_edits_give_the_intended_data():
    for seed in range(400):
        rng = random.Random(seed)
        data = random_mapping(rng)
        text = (
            json.dumps(data, indent=rng.choice([None, 2, "\t"]), ensure_ascii=seed % 2).replace("\n", "\r\n") + "\r\n"
        )
        for _ in range(4):
            keys, value, data = random_edit(rng, data)
            text = apply_edit(json_file, text, keys, value)
            assert same(json.loads(text), data), seed
            assert "\n" not in text.replace("\r\n", ""), seed


def test_damaged_text_is_accepted_exactly_when_the_standard_library_accepts_it():
    for seed in range(1500):
        rng = random.Random(seed)
        text = json.dumps(random_mapping(rng))
        at = rng.randrange(1, len(text))
        text = text[:at] + rng.choice(["", *'{}[],:"\\0-e. \t']) + text[at + rng.randrange(2) :]
        try:
            expected = json.loads(text)
        except ValueError:
            with pytest.raises(FileProblem):
                json_file.parse(text, "/f")
        else:
            assert same(json_file.parse(text, "/f").data, expected), seed
