"""Auditing a scratch root as if its node had no Python: through the real script, in this machine's sh."""

import base64
import gzip
import subprocess

from ansible_collections.nodeready.k8s.plugins.plugin_utils._shell.answers import Answers
from ansible_collections.nodeready.k8s.plugins.plugin_utils._shell.collector import ShellCollector
from ansible_collections.nodeready.k8s.plugins.plugin_utils._shell.files import ShellFiles
from ansible_collections.nodeready.k8s.plugins.plugin_utils._shell.script import script

from .modules import audit


class ShellTransport:
    """`sent` holds, for each round trip, every byte that left the node."""

    def __init__(self, shell=("sh",), **process_options):
        self.sent, self._shell, self._options = [], shell, process_options
        self._collect = ShellCollector(self.run)

    def run(self, script):
        given = script.encode("utf-8", "surrogateescape")
        output = subprocess.run(self._shell, input=given, capture_output=True, check=True, **self._options).stdout
        self.sent.append(gzip.decompress(base64.b64decode(b"".join(output.split(b"\n")[1:-2]))))
        return output.decode()

    def __call__(self, module, request):
        assert module == "_collect"
        assert request["root"] != "/", "tests never touch this machine's own root"
        return self._collect(request)


def expected_audit(root, **options):
    """The audit with Python, but for the promise that a repair can follow."""
    result = audit(root, **options)
    result["repair"]["audited_with"] = None
    return result


def answered(root, calls):
    """The files after one round trip with these calls, and every byte that left the node."""
    transport, answers = ShellTransport(), Answers()
    answers.take(transport.run(script(str(root), "mark" * 8, calls)), "mark" * 8)
    return ShellFiles(answers), transport.sent[0]
