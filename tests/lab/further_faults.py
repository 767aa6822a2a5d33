"""Faults of other kinds than those in `fault_list.py`."""

from lab.pod_images import WORKLOAD

from .fault_list import CONFIG, CONFLIST, DROP_IN, TOML
from .faults import Fault

RUNTIME_DROP_IN = "/etc/systemd/system/containerd.service.d/30-site.conf"
ETCD = "/etc/kubernetes/manifests/etcd.yaml"
SCHEDULER_CONF = "/etc/kubernetes/scheduler.conf"
_BOTH = "put_back; restart containerd kubelet"
_SNAPSHOTS = "/var/lib/containerd/io.containerd.snapshotter.v1.overlayfs/snapshots"
_SERVING_KEY, _ALLOCATIONS = "/var/lib/kubelet/pki/kubelet.key", "/var/lib/kubelet/allocated_pods_state"
_NEW_SCHEDULER = """old=$(pidof kube-scheduler); kill $old
until new=$(pidof kube-scheduler) && [ "$new" != "$old" ]; do sleep 1; done"""
# What etcd does by itself when its database outgrows the quota.
_ETCD_ALARM = """cd /etc/kubernetes/pki/etcd; curl --fail --silent --cacert ca.crt --cert peer.crt --key peer.key \\
--data '{"alarm": "NOSPACE", "action": "%s"}' https://127.0.0.1:2379/v3/maintenance/alarm"""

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
    Fault(
        "all-reserved",
        "add $CONFIG 'systemReserved: {memory: 900Gi}'; restart kubelet",
        "invalid Node Allocatable configuration",
        "kubelet",
        path=CONFIG,
        on_line="systemReserved",
    ),
    Fault(
        "no-socket",
        """until [ $(ps --no-headers -o etimes -C containerd) -gt 60 ]; do sleep 1; done
        rm /run/containerd/containerd.sock; restart kubelet""",
        "no such file or directory",
        "runtime",
        undo="restart containerd kubelet",
        named="containerd.sock",
        shown_by="journalctl --since @$(cat /var/tmp/made) --unit kubelet | grep containerd.sock",
    ),
    Fault(
        "few-tasks",
        "systemctl set-property --runtime containerd TasksMax=$(systemctl show --value -p TasksCurrent containerd)",
        "temporarily unavailable",
        "runtime",
        undo="systemctl set-property --runtime containerd TasksMax=infinity; restart containerd kubelet",
        pod=WORKLOAD,
    ),
    Fault(
        "old-bridge",
        "ip link delete cni0 || true; ip link add cni0 type bridge; ip address add 10.88.0.1/16 dev cni0",
        "already has an IP address different from",
        "pod_network",
        undo="ip link delete cni0",
        path=CONFLIST,
        pod=WORKLOAD,
    ),
    Fault(
        "lost-layers",
        f"mv {_SNAPSHOTS} /var/lib/containerd/lost; mkdir {_SNAPSHOTS}",
        "failed to stat parent",
        "runtime",
        undo=f"rm -r {_SNAPSHOTS}; mv /var/lib/containerd/lost {_SNAPSHOTS}",
        pod=WORKLOAD,
    ),
    Fault(
        "other-serving-key",
        f"keep {_SERVING_KEY}; openssl genrsa -out {_SERVING_KEY} 2048; restart kubelet",
        "private key does not match public key",
        "kubelet",
    ),
    Fault(
        "cut-allocations",
        f"keep {_ALLOCATIONS}; printf '{{\"data\":' >{_ALLOCATIONS}; restart kubelet",
        "could not restore state from checkpoint",
        "kubelet",
        path=_ALLOCATIONS,
    ),
    Fault(
        "no-loopback",
        "ip link set lo down; ip address flush lo; restart kubelet",
        "cannot assign requested address",
        "kubelet",
        undo="ip link set lo up; ip address replace 127.0.0.1/8 dev lo; restart containerd kubelet",
    ),
)

FURTHER_ON_A_CONTROL_PLANE = (
    Fault(
        "lost-scheduler",
        f"edit {SCHEDULER_CONF} s/:6443/:6444/; {_NEW_SCHEDULER}",
        "6444: connect: connection refused",
        "control_plane",
        undo=f"put_back; {_NEW_SCHEDULER}",
        shown_by="cat /var/log/pods/*kube-scheduler*/*/*.log",
    ),
    Fault(
        "etcd-full",
        _ETCD_ALARM % "ACTIVATE" + "; sleep 30",
        "database space exceeded",
        "cluster",
        # The audit goes by the kubelet's last quarter of a minute.
        undo=_ETCD_ALARM % "DEACTIVATE" + "; sleep 16",
    ),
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
