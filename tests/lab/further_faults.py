"""Faults of other kinds than those in `fault_list.py`."""

from lab.pod_images import WORKLOAD

from .fault_list import CONFLIST, DROP_IN, TOML
from .faults import Fault

RUNTIME_DROP_IN = "/etc/systemd/system/containerd.service.d/30-site.conf"
ETCD = "/etc/kubernetes/manifests/etcd.yaml"
_BOTH = "put_back; restart containerd kubelet"

FURTHER_ON_A_WORKER = (
    Fault(
        "port-taken",
        "systemctl stop kubelet; systemd-run --unit squatter socat TCP6-LISTEN:10250,fork,reuseaddr -; restart kubelet",
        "address already in use",
        "kubelet",
        undo="systemctl stop squatter; restart kubelet",
    ),
    Fault(
        "memory-limit",
        f"add {DROP_IN} '[Service]\\nMemoryMax=4M'; restart kubelet",
        "status=9/KILL",
        "kubelet",
        path=DROP_IN,
        on_line="MemoryMax",
    ),
    Fault(
        "no-folder",
        f"add {DROP_IN} '[Service]\\nWorkingDirectory=/srv/kubelet'; restart kubelet",
        "CHDIR",
        "boot",
        path=DROP_IN,
        on_line="WorkingDirectory",
    ),
    Fault(
        "failing-step",
        f"add {RUNTIME_DROP_IN} '[Service]\\nExecStartPre=/usr/bin/mountpoint /var/lib'; restart containerd",
        "is not a mountpoint",
        "runtime",
        undo=_BOTH,
        path=RUNTIME_DROP_IN,
        on_line="ExecStartPre",
    ),
    Fault(
        "no-addresses",
        """keep /var/lib/cni/networks/lab; subnet=$(grep -o '10.244.[0-9]*' /etc/cni/net.d/lab.conflist)
        mkdir -p /var/lib/cni/networks/lab
        for last in $(seq 2 254); do echo leaked >/var/lib/cni/networks/lab/$subnet.$last; done""",
        "no IP addresses available",
        "pod_network",
        undo="put_back",
        path=CONFLIST,
        pod=WORKLOAD,
    ),
    Fault(
        "snapshotter",
        """add $TOML '[plugins."io.containerd.grpc.v1.cri".containerd]\\nsnapshotter = "zfs"'; restart containerd""",
        "zfs",
        "runtime",
        undo=_BOTH,
        path=TOML,
        on_line="snapshotter",
        shown_by="journalctl --since @$(cat /var/tmp/made) --unit containerd | grep 'failed to .*snapshotter'",
    ),
    Fault(
        "private-network",
        f"add {DROP_IN} '[Service]\\nPrivateNetwork=yes'; restart kubelet",
        "network is unreachable",
        "cluster",
        not_ready=True,
    ),
    Fault(
        "logs-are-a-file",
        "keep /var/log/pods; rm -r /var/log/pods; touch /var/log/pods",
        "not a directory",
        "storage",
        undo="put_back",
        path="/var/log/pods",
        pod=WORKLOAD,
    ),
    Fault(
        "broken-wrapper",
        """add /usr/local/sbin/runc '#!/bin/sh\\necho no licence for this host >&2; exit 1'
        chmod +x /usr/local/sbin/runc""",
        "did not terminate successfully",
        "runtime",
        undo="put_back",
        pod=WORKLOAD,
    ),
)

FURTHER_ON_A_CONTROL_PLANE = (
    Fault(
        "etcd-value",
        f"edit {ETCD} 's/--snapshot-count=.*/--snapshot-count=many/'",
        'invalid value "many"',
        "control_plane",
        undo="put_back",
        path=ETCD,
        on_line="--snapshot-count",
        shown_by="cat /var/log/pods/*etcd*/*/*.log",
    ),
)
