"""A registry with one image under every name: the lab's workload, and a layer that only this registry has."""

import hashlib
import http.server
import io
import json
import tarfile

OCI = "application/vnd.oci.image."
BLOBS = {}


def stored(kind, data):
    digest = f"sha256:{hashlib.sha256(data).hexdigest()}"
    BLOBS[digest] = (OCI + kind, data)
    return {"mediaType": OCI + kind, "digest": digest, "size": len(data)}


def build():
    with tarfile.open("/opt/lab/images/workload.tar") as archive:
        base, config = archive.extractfile("layer.tar").read(), json.load(archive.extractfile("config.json"))
    own = io.BytesIO()
    with tarfile.open(fileobj=own, mode="w") as layer:
        layer.addfile(tarfile.TarInfo("from-the-mirror"))
    layers = [stored("layer.v1.tar", data) for data in (base, own.getvalue())]
    config["rootfs"]["diff_ids"] = [each["digest"] for each in layers]
    parts = {"config": stored("config.v1+json", json.dumps(config).encode()), "layers": layers}
    manifest = {"schemaVersion": 2, "mediaType": OCI + "manifest.v1+json", **parts}
    return stored("manifest.v1+json", json.dumps(manifest).encode())["digest"]


MANIFEST = build()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.partition("?")[0].rpartition("/")[2]
        digest = name if name in BLOBS else MANIFEST
        kind, data = BLOBS[digest]
        self.send_response(200)
        for header, value in {
            "Content-Type": kind,
            "Content-Length": len(data),
            "Docker-Content-Digest": digest,
        }.items():
            self.send_header(header, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(data)

    do_HEAD = do_GET


http.server.ThreadingHTTPServer(("192.0.2.10", 5000), Handler).serve_forever()
