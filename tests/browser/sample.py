"""A made-up fleet whose results are real audits of file trees, some with stand-in evidence.

Run it to take the picture in the manual.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from ansible_collections.nodeready.k8s.plugins.plugin_utils._ansible.audience import for_role
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.command import Invocation
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.files import write_report
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.host import host_from_result
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.html import render_html
from ansible_collections.nodeready.k8s.plugins.plugin_utils._report.report import Report, in_natural_order

from tests.browser.chromium import Chromium
from tests.support import fleet
from tests.support.evidence import Worker
from tests.support.modules import audit
from tests.support.trees import build_node

# Name, hosts in a fleet of 500, case, and the packages that differ from that case's.
POOLS = (
    ("batch", 28, fleet.MISMATCH, {}),
    ("gpu", 9, fleet.MISMATCH, {"containerd": "1.7.24", "kubelet": "1.31.2"}),
    ("edge", 6, fleet.CYCLE, {}),
    ("spot", 11, fleet.WARNINGS, {}),
    ("patched", 2, fleet.HEALTHY, {"containerd": "1.6.33"}),
)
CRASH = "failed to run Kubelet: could not detect clock speed from output"
UNREACHABLE = {"unreachable": True, "msg": "Failed to connect to the host via ssh: Connection timed out"}


def _audited(root, name, packages):
    case = fleet.CASES[name]
    return audit(build_node(root, **{**case, "packages": case["packages"] | packages}))


def _running(folder):
    """Workers with stand-in evidence: a healthy one, and one whose kubelet keeps stopping."""
    healthy, crashing = Worker(Path(folder, "running")), Worker(Path(folder, "crashing"))
    crashing.has_crashed(f'E0101 10:00:00.000000 100 run.go:74] "command failed" err="{CRASH}"')
    return [("worker", 437, healthy.audit()), ("ingress", 4, crashing.audit())]


def sample_results(folder, scale=1):
    pools = [(name, size, _audited(Path(folder, name), case, packages)) for name, size, case, packages in POOLS]
    pools += [*_running(folder), ("remote", 3, UNREACHABLE)]
    pools = [(name, size, for_role(result, "nodeready.k8s.audit")) for name, size, result in pools]
    return {f"{name}-{number}": result for name, size, result in pools for number in range(1, size * scale + 1)}


def report_of(results, **options):
    hosts = in_natural_order(host_from_result(*each) for each in results.items())
    return Report(hosts, invocation=Invocation(("hosts.yml",)), **options)


def write_page(results, folder, **options):
    return write_report(report_of(results, **options), str(folder))["html"]


def take_picture(path):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, Chromium(Path(folder, "profile")) as page:
        report = replace(report_of(sample_results(folder)), saved_at="/srv/cluster/nodeready-report/report.json")
        Path(folder, "picture.html").write_text(render_html(report), encoding="utf-8")
        page.open(Path(folder, "picture.html"))
        height = page.evaluate("scrollTo(0, 0), Math.round(document.querySelector('#gaps').offsetTop) - 8")
        page.call("Emulation.setDeviceMetricsOverride", width=1248, height=height, deviceScaleFactor=1, mobile=False)
        page.screenshot(path)


if __name__ == "__main__":
    take_picture(sys.argv[1])
