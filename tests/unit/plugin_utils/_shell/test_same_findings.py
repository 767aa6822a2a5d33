"""Through sh, a tree gives the audit that it gives as a folder."""

import pytest

from tests.support.modules import audit
from tests.support.shell import ShellTransport, expected_audit
from tests.support.trees import build_node, node_cases

CASES = node_cases()
# With the try for Python, that makes three.
MOST_SCRIPTS = 2


@pytest.mark.parametrize("case", CASES.values(), ids=list(CASES))
def test_every_case(case, tmp_path):
    build_node(tmp_path, **case)
    transport = ShellTransport()
    assert audit(tmp_path, transport=transport) == expected_audit(tmp_path)
    assert len(transport.sent) <= MOST_SCRIPTS
