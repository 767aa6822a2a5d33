import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._secrets.log_line import mask_log_line


@pytest.mark.parametrize(
    "line",
    [
        'failed to load TOML: password = "two CANARY words"',
        r'level=error msg="bad config {\"auth\":\"CANARY\"}"',
        "starting with {Username:me Password:CANARY Auth: IdentityToken:}",
        "invalid value password: CANARY",
        "unknown flag in --registry-password CANARY",
        "environment has DB_PW=CANARY",
        "request with Authorization: Bearer CANARY",
        "request with Bearer CANARY.x1 was refused",
        'Head a "https://me:CANARY@mirror.example/v2/": EOF',
        'Head a "https://me:two CANARY/words@mirror.example/v2/": EOF',
        'Head a "https://mirror.example/CANARY0123456789abcdef/v2/": EOF',
        'Get a "https://store.example/blob?ns=docker.io&sig=CANARY": EOF',
        'failed to pull "me:CANARY@registry.example/pause:3.9"',
        "refused eyJhbGciOiJSUzI1.CANARY.x",
        "unreadable -----BEGIN RSA PRIVATE KEY-----\\nCANARY",
        "too long " + "a" * 3970 + " https://me:CANARY" + "b" * 50 + "@mirror.example",
    ],
    ids=lambda line: line[:40],
)
def test_secrets_are_hidden(line):
    masked = mask_log_line(line, 5000)
    assert "CANARY" not in masked
    assert masked.startswith(line[:6])


@pytest.mark.parametrize(
    "line",
    [
        'failed to authorize: failed to fetch anonymous token: Get "https://auth.example/token?scope=pull": no host',
        'Head "https://registry.example:5000/v2/pause/manifests/3.9?ns=registry.k8s.io": 401 Unauthorized: denied',
        'failed to pull "registry.example/pause:3.9@sha256:' + "0a" * 32 + '"',
        'Get "https://192.0.2.10:6443/api/v1/nodes/node-1?timeout=10s": dial tcp 192.0.2.10:6443: connection refused',
        "invalid argument for --authorization-mode=Webhok; --tls-private-key-file=/etc/kubernetes/kubelet.key",
        "unrecognized feature gate: RotateKubeletServerCertificate",
        "Failed to start getty@tty1.service",
    ],
)
def test_the_cause_is_kept(line):
    assert mask_log_line(line) == line
