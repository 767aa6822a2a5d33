"""The faults that the readiness scenarios make. `faults.py` has the shell functions that they use."""

from lab.pod_images import WORKLOAD

from .faults import Fault

CONFIG, TOML = "/var/lib/kubelet/config.yaml", "/etc/containerd/config.toml"
KUBECONFIG, CONFLIST = "/etc/kubernetes/kubelet.conf", "/etc/cni/net.d/lab.conflist"
DROP_IN, DEFAULTS = "/etc/systemd/system/kubelet.service.d/30-site.conf", "/etc/default/kubelet"
API_SERVER = "/etc/kubernetes/manifests/kube-apiserver.yaml"
_HOSTS_TOML = "/etc/containerd/certs.d/registry.lab.example/hosts.toml"
_BOTH = "put_back; restart containerd kubelet"
_CRI = '[plugins.\\"io.containerd.grpc.v1.cri\\"'
_FIREWALL = "OUTPUT --protocol tcp --dport 6443 --jump DROP"
# A small file system in place of containerd's own, with the same contents.
_SMALL_DISK = """systemctl stop containerd; mkdir -p /var/tmp/small
mount -t tmpfs -o size=48m,nr_inodes=4000 small /var/tmp/small; cp -a /var/lib/containerd/. /var/tmp/small
mount --bind /var/tmp/small /var/lib/containerd; umount /var/tmp/small; systemctl start containerd; ctr version
"""
_OWN_DISK = "systemctl stop containerd; umount --lazy /var/lib/containerd; restart containerd kubelet"
_EXPIRED = """keep /etc/kubernetes/pki/apiserver.crt; cd /etc/kubernetes/pki
openssl x509 -x509toreq -in apiserver.crt -signkey apiserver.key -copy_extensions copy -out /var/tmp/old.csr
openssl x509 -req -in /var/tmp/old.csr -copy_extensions copy -CA ca.crt -CAkey ca.key -days -1 -out /var/tmp/old.crt
cp /var/tmp/old.crt apiserver.crt
"""

ON_A_WORKER = (
    Fault(
        "no-cni",
        f"keep {CONFLIST}; rm {CONFLIST}",
        "cni plugin not initialized",
        "pod_network",
        undo="put_back",
        not_ready=True,
    ),
    Fault(
        "cut-cni",
        f"keep {CONFLIST}; truncate --size 60 {CONFLIST}",
        "cni plugin not initialized",
        "pod_network",
        undo="put_back",
        path=CONFLIST,
        on_line="cniVersion",
        not_ready=True,
    ),
    Fault(
        "no-bridge",
        "keep /usr/lib/cni/bridge; rm /usr/lib/cni/bridge",
        'failed to find plugin "bridge"',
        "pod_network",
        undo="put_back",
        path=CONFLIST,
        on_line="bridge",
        pod=WORKLOAD,
    ),
    Fault(
        "no-runc",
        "keep /usr/sbin/runc; rm /usr/sbin/runc",
        "executable file not found",
        "runtime",
        undo="put_back",
        pod=WORKLOAD,
    ),
    Fault(
        "no-pause",
        """edit $TOML 's|^  restrict_oom.*|&\\n  sandbox_image = "registry.lab.example/absent:1"|'
        systemctl restart containerd""",
        "failed to get sandbox image",
        "images",
        undo=_BOTH,
        path=TOML,
        on_line="sandbox_image",
        pod=WORKLOAD,
    ),
    Fault(
        "hosts-toml",
        f"""add $TOML "{_CRI}.registry]\\nconfig_path = '/etc/containerd/certs.d'"
        add {_HOSTS_TOML} '[host."http://192.0.2.10:5000"\\ncapabilities = ["pull", "resolve"]'
        systemctl restart containerd""",
        "hosts.toml",
        "images",
        undo=_BOTH,
        named="registry.lab.example/mirrored:1",
        path=_HOSTS_TOML,
        on_line="[host.",
        pod="registry.lab.example/mirrored:1",
        shown_by="journalctl --since @$(cat /var/tmp/made) --unit containerd | grep 'failed to decode'",
    ),
    Fault(
        "wrong-port",
        "edit $KUBECONF s/:6443/:6444/; restart kubelet",
        "connection refused",
        "cluster",
        path=KUBECONFIG,
        on_line="server:",
        not_ready=True,
    ),
    Fault(
        "other-ca",
        """openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=other -keyout /dev/null -out /var/tmp/other.crt
        edit $KUBECONF "s|(authority-data: ).*|\\1$(base64 -w0 /var/tmp/other.crt)|"; restart kubelet""",
        "signed by unknown authority",
        "cluster",
        path=KUBECONFIG,
        on_line="certificate-authority-data",
        not_ready=True,
    ),
    Fault(
        "renamed",
        "hostname renamed; echo renamed >/etc/hostname; restart kubelet",
        "is forbidden",
        "identity",
        undo="hostname $NAME; echo $NAME >/etc/hostname; restart kubelet",
        named="renamed",
        not_ready=True,
    ),
    Fault(
        "proxy",
        f"add {DROP_IN} '[Service]\\nEnvironment=HTTPS_PROXY=http://192.0.2.10:3128'; restart kubelet",
        "proxyconnect",
        "cluster",
        path=DROP_IN,
        on_line="HTTPS_PROXY",
        not_ready=True,
    ),
    Fault(
        "firewall",
        f"iptables --append {_FIREWALL}",
        "Timeout exceeded",
        "cluster",
        undo=f"iptables --delete {_FIREWALL}; restart kubelet",
        named="192.0.2.10:6443",
        not_ready=True,
    ),
    Fault(
        "node-ip",
        f"add {DEFAULTS} KUBELET_EXTRA_ARGS=--node-ip=192.0.2.99; restart kubelet",
        "failed to validate nodeIP",
        "cluster",
        path=DEFAULTS,
        on_line="--node-ip",
    ),
    Fault(
        "manifest",
        "add /etc/kubernetes/manifests/web.yaml 'apiVersion: v1\\nkind: Pod\\nmetadata: [name: web'",
        "couldn't parse as pod",
        "kubelet",
        undo="put_back",
        path="/etc/kubernetes/manifests/web.yaml",
    ),
    Fault(
        "no-space",
        f"{_SMALL_DISK}cat /dev/zero >/var/lib/containerd/filler || true",
        "no space left on device",
        "storage",
        undo=_OWN_DISK,
        path="/var/lib/containerd",
        pod=WORKLOAD,
    ),
    Fault(
        "no-inodes",
        f"{_SMALL_DISK}cd /var/lib/containerd; seq 4000 | xargs touch || true",
        "no space left on device",
        "storage",
        undo=_OWN_DISK,
        path="/var/lib/containerd",
        pod=WORKLOAD,
    ),
    Fault(
        "cpu-manager",
        "add $CONFIG 'cpuManagerPolicy: static\\nkubeReserved: {cpu: 500m}'; restart kubelet",
        "cpu_manager_state",
        "kubelet",
        path=CONFIG,
        on_line="cpuManagerPolicy",
    ),
    Fault(
        "feature-gate",
        "add $CONFIG 'featureGates:\\n  GracefulNodeShutdwn: true'; restart kubelet",
        "unrecognized feature gate",
        "kubelet",
        path=CONFIG,
        on_line="GracefulNodeShutdwn",
    ),
    Fault(
        "log-format",
        "edit $CONFIG 's/^logging:/&\\n  format: jsonn/'; restart kubelet",
        "Invalid value",
        "kubelet",
        path=CONFIG,
        on_line="jsonn",
    ),
    Fault(
        "empty-certificate",
        "pem=$(realpath /var/lib/kubelet/pki/kubelet-client-current.pem); keep $pem; : >$pem; restart kubelet",
        "failed to run Kubelet",
        "identity",
        named="kubelet-client-current.pem",
    ),
    Fault(
        "read-only",
        "systemctl stop kubelet; mount -o remount,bind,ro /var/lib/kubelet; restart kubelet",
        "read-only file system",
        "storage",
        undo="mount -o remount,bind,rw /var/lib/kubelet; restart kubelet",
        path="/var/lib/kubelet",
    ),
    Fault(
        "database",
        """systemctl stop containerd; db=/var/lib/containerd/io.containerd.metadata.v1.bolt/meta.db
        keep $db; yes | head --bytes 65536 >$db; restart containerd""",
        "invalid database",
        "runtime",
        undo=f"systemctl stop containerd; {_BOTH}",
    ),
    Fault(
        "frozen",
        "systemctl kill --kill-whom main --signal STOP containerd; restart kubelet",
        "failed to run Kubelet",
        "runtime",
        undo="systemctl kill --kill-whom main --signal CONT containerd; restart kubelet",
        named="containerd.service hangs",
    ),
)

ON_A_CONTROL_PLANE = (
    Fault(
        "expired",
        _EXPIRED,
        "certificate has expired",
        "control_plane",
        undo="put_back",
        shown_by="kubectl --kubeconfig /etc/kubernetes/admin.conf get nodes",
    ),
    Fault(
        "misspelt-flag",
        f"edit {API_SERVER} s/--allow-privileged/--allow-priviliged/",
        "unknown flag",
        "control_plane",
        undo="put_back",
        path=API_SERVER,
        on_line="--allow-priviliged",
        shown_by="cat /var/log/pods/*kube-apiserver*/*/*.log",
    ),
)
