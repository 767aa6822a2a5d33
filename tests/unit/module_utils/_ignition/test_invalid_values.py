import pytest

from tests.support.ignition import checked, with_files


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ({"mode": 420, "contents": {"source": "data:,a"}}, []),
        ({"mode": 420, "contents": {"source": "gopher://files.example/a"}}, ["ignition.invalid_url"]),
        ({"mode": 420, "contents": {"source": "data:,a", "compression": "zip"}}, ["ignition.invalid_value"]),
    ],
)
def test_a_bad_url_and_a_bad_value_have_their_own_ids(file, expected):
    findings = checked(with_files({"path": "/etc/a", **file})).findings
    assert [each.id for each in findings if each.severity == "error"] == expected
