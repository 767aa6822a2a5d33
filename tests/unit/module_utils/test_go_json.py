import json
import random

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core import go_json

PIECES = ['"', "\\", "{", "]", ",", ":", " ", "\n", "é", "a"]


def random_value(pick, depth=0):
    def word():
        return "".join(pick.choices(PIECES, k=pick.randrange(4)))

    kind = pick.randrange(4 if depth < 4 else 2)
    if kind < 2:
        return word() if kind else pick.choice([None, True, -1.5e30, 0])
    items = [random_value(pick, depth + 1) for _ in range(pick.randrange(4))]
    return items if kind == 2 else {word(): item for item in items}


@pytest.mark.parametrize("seed", range(5))
def test_the_tokens_rebuild_the_value(seed):
    pick = random.Random(seed)
    for _ in range(100):
        value = random_value(pick)
        text = json.dumps(value, indent=pick.choice([None, 1, "\t"]), ensure_ascii=seed % 2)
        opened = [{}]
        for key, _, start, end in go_json.tokens(text + " [1]"):
            word = text[start:end]
            if word in "]}":
                opened.pop()
                continue
            item = {"[": [], "{": {}}[word] if word in "[{" else json.loads(word)
            if isinstance(opened[-1], list):
                assert key == len(opened[-1])
                opened[-1].append(item)
            else:
                opened[-1][key] = item
            opened += [item] if word in "[{" else []
        assert opened == [{None: value}] and go_json.decode(text) == value
