"""The provisioners' stock trees in tests/cases, with changes."""

from .trees import build_node, node_cases

CASES = node_cases()
STOCK = {name: case for name, case in CASES.items() if "stock" in case}


def stock_tree(root, name, files=None):
    case = STOCK[name]
    return build_node(root, **case | {"files": case["files"] | (files or {})})


def alarms(result):
    """Each warning, error and unknown as one line."""
    found = (each for each in result["findings"] if each["severity"] != "info")
    lines = [f"{each['severity']} {each['id']} {each['path']}:{each['line']} {each['message']}" for each in found]
    return lines + [f"unknown {each['check']} {each['reason']}" for each in result["unknown"]]


def assert_alarms(result, wanted):
    """`wanted` is None for none at all, or else words that one of them holds, with `...` for what lies between."""
    found = alarms(result)
    assert "CANARY" not in str(result)
    if wanted is None:
        assert found == [], found
    else:
        assert any(all(part in line for part in wanted.split("...")) for line in found), found
