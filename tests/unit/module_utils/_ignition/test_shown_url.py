import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._ignition.urls import shown_url


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("/config/worker", "/config/worker"),
        ("/v2/keys/worker-01.ign", "/v2/keys/worker-01.ign"),
        ("/x7Kq2m9Zp4/worker.ign", "/<hidden>/worker.ign"),
        ("/3f2b8c1e-9a4d-4e7b-b6c2-5d8e1f0a7c39", "/<hidden>"),
        ("/token/swordfish/worker.ign", "/token/<hidden>/worker.ign"),
    ],
)
def test_a_token_in_a_path_is_hidden(path, shown):
    assert shown_url(f"https://config.example{path}") == f"https://config.example{shown}"
