"""Auditing a scratch root as if its node had no Python: through the real script, in this machine's sh."""

import base64
import gzip
import subprocess

from ansible_collections.nodeready.k8s.plugins.plugin_utils._shell.collector import ShellCollector


class ShellTransport:
    """`sent` holds, for each round trip, every byte that left the node."""

    def __init__(self, shell=("sh",), **process_options):
        self.sent, self._shell, self._options = [], shell, process_options
        self._collect = ShellCollector(self._run)

    def _run(self, script):
        given = script.encode("utf-8", "surrogateescape")
        output = subprocess.run(self._shell, input=given, capture_output=True, check=True, **self._options).stdout
        self.sent.append(gzip.decompress(base64.b64decode(b"".join(output.split(b"\n")[1:-2]))))
        return output.decode()

    def __call__(self, module, request):
        assert module == "_collect"
        assert request["root"] != "/", "tests never touch this machine's own root"
        return self._collect(request)
