"""Certificates, keys and kubeconfigs for test nodes."""

import base64
from datetime import UTC, datetime, timedelta

import yaml
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

KUBECONFIG = "/etc/kubernetes/kubelet.conf"
RENEWED = "/var/lib/kubelet/pki/kubelet-client-current.pem"
KEY = "-----BEGIN EC PRIVATE KEY-----\nCANARYkey\n-----END EC PRIVATE KEY-----\n"


def certificate(name="system:node:node-1", since=-10, until=355):
    """Valid between these numbers of days from now, and signed by a key of its own."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name.from_rfc4514_string(f"CN={name},O=system:nodes")
    dates = now + timedelta(days=since), now + timedelta(days=until)
    built = x509.CertificateBuilder(subject, subject, key.public_key(), 1, *dates).sign(key, hashes.SHA256())
    return built.public_bytes(serialization.Encoding.PEM).decode()


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def kubeconfig(user=None, server="https://192.0.2.10:6443", **cluster):
    """Write `_` for `-` in the cluster's keys."""
    settings = {"server": server, **{key.replace("_", "-"): value for key, value in cluster.items()}}
    return yaml.safe_dump(
        {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "default-cluster", "cluster": settings}],
            "users": [{"name": "default-auth", "user": user or {"token": "CANARYtoken"}}],
            "contexts": [{"name": "me@default", "context": {"cluster": "default-cluster", "user": "default-auth"}}],
            "current-context": "me@default",
        }
    )


def inline(pem):
    return {"client-certificate-data": encoded(pem), "client-key-data": encoded(KEY)}


def from_file(path=RENEWED):
    return {"client-certificate": path, "client-key": path}
