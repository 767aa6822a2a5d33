# The nodes that the files beside this one were written on, as layers. Never edit them.
base:
  /etc/os-release: |
    ID=debian
    VERSION_ID="12"
  /lib: {link: usr/lib}
  /bin: {link: usr/bin}
  /sbin: {link: usr/sbin}
  /usr/sbin/init: {link: /lib/systemd/systemd}
  /usr/lib/systemd/systemd: {program: true}
  /usr/bin/env: {program: true}
  /usr/bin/sh: {program: true}
  /usr/bin/curl: {program: true}
  /usr/lib/systemd/system/default.target: {link: multi-user.target}
  /usr/lib/systemd/system/multi-user.target: |
    [Unit]
    Requires=basic.target
    After=basic.target
  /usr/lib/systemd/system/basic.target: |
    [Unit]
    Requires=sysinit.target
    Wants=sockets.target paths.target
    After=sysinit.target sockets.target paths.target
  /usr/lib/systemd/system/sysinit.target: |
    [Unit]
    Wants=local-fs.target
    After=local-fs.target
  /usr/lib/systemd/system/local-fs.target: |
    [Unit]
    DefaultDependencies=no
  /usr/lib/systemd/system/sockets.target: |
    [Unit]
    Description=Sockets
  /usr/lib/systemd/system/paths.target: |
    [Unit]
    Description=Paths
  /usr/lib/systemd/system/network.target: |
    [Unit]
    Description=Network
  /usr/lib/systemd/system/network-online.target: |
    [Unit]
    After=network.target
  /etc/passwd: |
    root:x:0:0:root:/root:/bin/sh
  /etc/shadow: |
    root:$6$CANARYshadow:19000:0:99999:7:::
  /etc/group: |
    root:x:0:
  /etc/gshadow: |
    root:*::
  /etc/fstab: |
    /dev/vda1 / ext4 defaults 0 1
  /etc/hostname: |
    node-1
  /etc/resolv.conf: |
    search cluster.example
    nameserver 192.0.2.53
  /etc/modules-load.d/kubernetes.conf: |
    overlay
    br_netfilter
  /etc/sysctl.d/60-kubernetes.conf: |
    net.ipv4.ip_forward = 1
    net.bridge.bridge-nf-call-iptables = 1
    net.bridge.bridge-nf-call-ip6tables = 1
  /usr/bin/kubelet: {program: true}
  /usr/bin/kubeadm: {program: true}
  /usr/lib/systemd/system/kubelet.service: |
    [Unit]
    Wants=network-online.target
    After=network-online.target
    StartLimitIntervalSec=0
    [Service]
    ExecStart=/usr/bin/kubelet
    Restart=always
    RestartSec=2
    [Install]
    WantedBy=multi-user.target
  /etc/systemd/system/multi-user.target.wants/kubelet.service: {link: /usr/lib/systemd/system/kubelet.service}
  /usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf: |
    [Service]
    Environment="KUBELET_KUBECONFIG_ARGS=--kubeconfig=/etc/kubernetes/kubelet.conf"
    Environment="KUBELET_CONFIG_ARGS=--config=/var/lib/kubelet/config.yaml"
    EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
    EnvironmentFile=-/etc/default/kubelet
    ExecStart=
    ExecStart=/usr/bin/kubelet $KUBELET_KUBECONFIG_ARGS $KUBELET_CONFIG_ARGS $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS
  /etc/default/kubelet: |
    KUBELET_EXTRA_ARGS=
  /var/lib/kubelet/kubeadm-flags.env: |
    KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///var/run/containerd/containerd.sock"
  /var/lib/kubelet/config.yaml: |
    apiVersion: kubelet.config.k8s.io/v1beta1
    kind: KubeletConfiguration
    cgroupDriver: systemd
    clusterDomain: cluster.local
  /etc/kubernetes/kubelet.conf: |
    apiVersion: v1
    kind: Config
    current-context: node
    clusters: [{name: c, cluster: {server: "https://127.0.0.1:6443"}}]
    users: [{name: u, user: {token: CANARYkubeconfig}}]
    contexts: [{name: node, context: {cluster: c, user: u}}]
  /usr/bin/containerd: {program: true}
  /usr/bin/containerd-shim-runc-v2: {program: true}
  /usr/bin/ctr: {program: true}
  /usr/sbin/runc: {program: true}
  /usr/lib/systemd/system/containerd.service: |
    [Unit]
    After=network.target local-fs.target
    [Service]
    Type=notify
    ExecStart=/usr/bin/containerd
    Delegate=yes
    KillMode=process
    Restart=always
    RestartSec=5
    OOMScoreAdjust=-999
    [Install]
    WantedBy=multi-user.target
  /etc/systemd/system/multi-user.target.wants/containerd.service: {link: /usr/lib/systemd/system/containerd.service}
  /etc/containerd/config.toml: |
    version = 2

    [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
      runtime_type = "io.containerd.runc.v2"

    [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
      SystemdCgroup = true
  /var/lib/dpkg/status: |
    Package: systemd
    Status: install ok installed
    Version: 252.39-1

    Package: containerd
    Status: install ok installed
    Version: 1.7.24-1

    Package: kubelet
    Status: install ok installed
    Version: 1.29.4-1
cgroupfs:
  /etc/containerd/config.toml: |
    version = 2

    [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
      runtime_type = "io.containerd.runc.v2"

    [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
      SystemdCgroup = false
  /var/lib/kubelet/config.yaml: |
    apiVersion: kubelet.config.k8s.io/v1beta1
    kind: KubeletConfiguration
    cgroupDriver: cgroupfs
mismatch:
  /etc/default/kubelet: |
    KUBELET_EXTRA_ARGS=--cgroup-driver=cgroupfs
unjoined: {/etc/kubernetes/kubelet.conf: null}
tuned:
  /usr/bin/cloud-init: {program: true}
  /usr/lib/systemd/system-generators/cloud-init-generator: {program: true}
  /usr/lib/systemd/system/cloud-init.target: |
    [Unit]
    After=multi-user.target
  /usr/lib/systemd/system/cloud-config.target: |
    [Unit]
    Wants=cloud-init-local.service cloud-init.service
    After=cloud-init-local.service cloud-init.service
  /usr/lib/systemd/system/cloud-init-local.service: |
    [Unit]
    DefaultDependencies=no
    Before=sysinit.target
    [Service]
    Type=oneshot
    RemainAfterExit=yes
    ExecStart=/usr/bin/cloud-init init --local
    [Install]
    WantedBy=cloud-init.target
  /usr/lib/systemd/system/cloud-init.service: |
    [Unit]
    DefaultDependencies=no
    Wants=cloud-init-local.service
    After=cloud-init-local.service
    Before=sysinit.target network-online.target
    [Service]
    Type=oneshot
    RemainAfterExit=yes
    ExecStart=/usr/bin/cloud-init init
    [Install]
    WantedBy=cloud-init.target
  /usr/lib/systemd/system/cloud-config.service: |
    [Unit]
    Wants=network-online.target cloud-config.target
    After=network-online.target cloud-config.target
    [Service]
    Type=oneshot
    RemainAfterExit=yes
    ExecStart=/usr/bin/cloud-init modules --mode=config
    [Install]
    WantedBy=cloud-init.target
  /usr/lib/systemd/system/cloud-final.service: |
    [Unit]
    Wants=network-online.target cloud-config.service
    After=network-online.target cloud-config.service multi-user.target
    [Service]
    Type=oneshot
    RemainAfterExit=yes
    ExecStart=/usr/bin/cloud-init modules --mode=final
    [Install]
    WantedBy=cloud-init.target
  /etc/systemd/system/cloud-init.target.wants/cloud-init-local.service: {link: /usr/lib/systemd/system/cloud-init-local.service}
  /etc/systemd/system/cloud-init.target.wants/cloud-init.service: {link: /usr/lib/systemd/system/cloud-init.service}
  /etc/systemd/system/cloud-init.target.wants/cloud-config.service: {link: /usr/lib/systemd/system/cloud-config.service}
  /etc/systemd/system/cloud-init.target.wants/cloud-final.service: {link: /usr/lib/systemd/system/cloud-final.service}
  /etc/fstab: |
    /dev/vda1 / ext4 defaults 0 1
    /swap.img none swap sw 0 0
  /var/lib/kubelet/config.yaml: |
    apiVersion: kubelet.config.k8s.io/v1beta1
    kind: KubeletConfiguration
    cgroupDriver: systemd
    clusterDomain: cluster.local
    clusterDNS: [10.96.0.10]
    failSwapOn: false
    tlsMinVersion: VersionTLS13
    tlsCipherSuites: [TLS_AES_128_GCM_SHA256]
    reservedSystemCPUs: "0-1"
    hairpinMode: hairpin-veth
    syncFrequency: 60s
    maxPods: 110
    kubeReserved: {cpu: 500m, memory: 1Gi}
    evictionHard: {memory.available: 100Mi, nodefs.available: 10%}
    featureGates: {RotateKubeletServerCertificate: true}
    authentication:
      anonymous: {enabled: false}
      webhook: {cacheTTL: 2m0s}
      x509: {clientCAFile: /etc/kubernetes/pki/ca.crt}
    authorization: {mode: Webhook}
    staticPodURLHeader: {Authorization: [Bearer CANARYheader]}
  /etc/kubernetes/pki/ca.crt: ''
  /etc/default/kubelet: |
    KUBELET_EXTRA_ARGS=--node-ip=192.0.2.7 --v=2 --cloud-provider=external
  /etc/systemd/system/containerd.service.d/proxy.conf: |
    [Service]
    Environment="HTTPS_PROXY=http://me:CANARYproxy@proxy.example:3128" NO_PROXY=localhost,10.0.0.0/8 SITE=CANARYsite
    LimitNOFILE=1048576
  /etc/containerd/config.toml: |
    version = 2

    [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
      runtime_type = "io.containerd.runc.v2"

    [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
      SystemdCgroup = true

    [plugins."io.containerd.grpc.v1.cri"]
      sandbox_image = "registry.example/pause:3.9"
      stream_idle_timeout = "4h"

    [plugins."io.containerd.grpc.v1.cri".registry.mirrors."docker.io"]
      endpoint = ["https://mirror.example/v2/hub", "https://me:CANARYurl@second.example"]

    [plugins."io.containerd.grpc.v1.cri".registry.configs."mirror.example".auth]
      username = "me"
      password = "CANARYregistry"
docker:
  /usr/sbin/dockerd: {program: true}
  /usr/lib/systemd/system/docker.service: |
    [Unit]
    After=network-online.target docker.socket containerd.service
    Wants=network-online.target containerd.service
    Requires=docker.socket
    [Service]
    Type=notify
    ExecStart=/usr/sbin/dockerd -H fd:// --containerd=/run/containerd/containerd.sock
    OOMScoreAdjust=-500
    Delegate=yes
    KillMode=process
    [Install]
    WantedBy=multi-user.target
  /usr/lib/systemd/system/docker.socket: |
    [Socket]
    ListenStream=/run/docker.sock
    SocketMode=0660
  /etc/systemd/system/multi-user.target.wants/docker.service: {link: /usr/lib/systemd/system/docker.service}
  /etc/containerd/config.toml: |
    disabled_plugins = ["cri"]
  /etc/docker/daemon.json: |
    {
      "exec-opts": [
        "native.cgroupdriver=systemd"
      ],
      "bip": "172.30.0.1/16",
      "log-driver": "splunk",
      "log-opts": {
        "max-size": "10m",
        "splunk-token": "CANARYsplunk"
      },
      "registry-mirrors": [
        "https://mirror.example/"
      ],
      "default-address-pools": [
        {
          "base": "172.31.0.0/16",
          "size": 24
        }
      ],
      "default-ulimits": {
        "nofile": {
          "Name": "nofile",
          "Hard": 65536,
          "Soft": 65536
        }
      }
    }
  /var/lib/kubelet/kubeadm-flags.env: |
    KUBELET_KUBEADM_ARGS="--network-plugin=cni"
  /etc/default/grub: |
    GRUB_CMDLINE_LINUX="systemd.unified_cgroup_hierarchy=0"
  /boot/grub/grub.cfg: |
    menuentry 'Linux' {
      linux /boot/vmlinuz root=/dev/vda1 ro systemd.unified_cgroup_hierarchy=0
    }
  /var/lib/dpkg/status: |
    Package: systemd
    Status: install ok installed
    Version: 252.39-1

    Package: containerd
    Status: install ok installed
    Version: 1.6.20-1

    Package: kubelet
    Status: install ok installed
    Version: 1.18.8-1

    Package: docker.io
    Status: install ok installed
    Version: 20.10.24-1
crio:
  /usr/bin/crio: {program: true}
  /usr/lib/systemd/system/crio.service: |
    [Unit]
    Before=kubelet.service
    [Service]
    Type=notify
    EnvironmentFile=-/etc/default/crio
    ExecStart=/usr/bin/crio $CRIO_CONFIG_OPTIONS
    OOMScoreAdjust=-999
    [Install]
    WantedBy=multi-user.target
  /etc/systemd/system/multi-user.target.wants/crio.service: {link: /usr/lib/systemd/system/crio.service}
  /etc/crio/crio.conf: |
    [crio.runtime]
    cgroup_manager = "systemd"
  /var/lib/kubelet/kubeadm-flags.env: |
    KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///var/run/crio/crio.sock"
  /var/lib/dpkg/status: |
    Package: systemd
    Status: install ok installed
    Version: 252.39-1

    Package: containerd
    Status: install ok installed
    Version: 1.7.24-1

    Package: kubelet
    Status: install ok installed
    Version: 1.29.4-1

    Package: cri-o
    Status: install ok installed
    Version: 1.29.2-1
  /etc/crio/crio.conf.d/10-site.conf: |
    [crio.runtime]
    default_env = ["SITE=CANARYenv"]
    default_capabilities = ["CHOWN"]
    [crio.image]
    pause_image = "registry.example/pause:3.9"
prepared:
  /etc/containerd/config.toml: |
    version = 2

    [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
      runtime_type = "io.containerd.runc.v2"

    [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
      SystemdCgroup = true
  /etc/nodeready/gate.sh: |
    #!/bin/sh
    # Managed by nodeready.k8s. Its next run replaces any edit.
    unit=containerd.service
    socket=/run/containerd/containerd.sock
    protocol=cri
    timeout=120
    PATH=$PATH:/opt/bin

    have() { command -v "$1" >/dev/null 2>&1; }

    # Sets $now to hundredths of a second since boot. The wall clock often jumps during a first boot.
    tick() {
        read -r now _ </proc/uptime
        now=$((${now%.*} * 100 + 1${now#*.} - 100))
    }

    nap() { sleep 0.1 2>/dev/null || sleep 1; }

    bounded() {
        if have timeout; then timeout -s KILL 4 "$@"; else "$@"; fi
    }

    # choose_client PROTOCOL: sets $client.
    choose_client() {
        case $1:$(curl -q --version 2>/dev/null) in
        cri:*HTTP2*UnixSockets* | docker:*UnixSockets*) client=curl_$1 ;;
        docker:*) if have docker; then client=docker; else client=none; fi ;;
        *) if have crictl; then client=crictl; elif have ctr; then client=ctr; else client=none; fi ;;
        esac
    }

    curl_socket() { curl -q --silent --show-error --noproxy '*' --max-time 3 --unix-socket "$@" 2>&1; }

    ask_curl_cri() {
        for api in v1 v1alpha2; do
            # With CRI off the answer is HTTP 200 and curl succeeds: only grpc-status tells.
            reply=$(printf '\000\000\000\000\000' | curl_socket "$1" --http2-prior-knowledge --data-binary @- \
                --header 'content-type: application/grpc' --header 'te: trailers' --dump-header - --output /dev/null \
                "http://localhost/runtime.$api.RuntimeService/Version")
            case $reply in
            *'grpc-status: 0'*) state=ready && return ;;
            *'grpc-status: 12'*) ;;
            *grpc-message:*) reply=${reply#*grpc-message: } && return ;;
            *) return ;;
            esac
        done
        state=cri_disabled
    }

    ask_curl_docker() {
        reply=$(curl_socket "$1" --fail http://localhost/_ping) && state=ready
    }

    ask_crictl() {
        reply=$(bounded crictl --runtime-endpoint "unix://$1" --timeout 3s version 2>&1) && state=ready && return
        case $reply in *Unimplemented*) state=cri_disabled ;; esac
    }

    ask_ctr() {
        reply=$(bounded ctr --address "$1" --connect-timeout 3s --timeout 3s plugins ls \
            'type==io.containerd.grpc.v1,id==cri' 2>&1) || return
        case $reply in *' ok'*) state=ready ;; *) state=cri_disabled ;; esac
    }

    ask_docker() {
        reply=$(bounded docker --host "unix://$1" version 2>&1 >/dev/null) && state=ready
    }

    ask_none() { state=ready; }

    # ask SOCKET: sets $state (ready, no_socket, no_answer or cri_disabled) and $why, and succeeds when ready.
    ask() {
        last_state=${state-} state=no_socket reply=
        if [ -S "$1" ]; then
            state=no_answer
            "ask_$client" "$1"
        fi
        # With CRI off, the runtime may close the stream while curl is still sending, and curl then drops the answer.
        case $last_state:$state:$reply in
        cri_disabled:no_answer:*'curl: (92)'* | cri_disabled:no_answer:*'curl: (55)'*) state=cri_disabled ;;
        esac
        case $state:$client in
        ready:none) why="$1 exists; there is no curl with HTTP/2, crictl, ctr or docker to ask it with" ;;
        ready:*) why="$1 answers" ;;
        no_socket:*) why="$1 does not exist" ;;
        no_answer:*) why="$1 exists but gives no answer (${reply%%[![:print:]]*})" ;;
        *) why="$1: the daemon answers but has no CRI service: its CRI plugin is disabled or rejected its configuration" ;;
        esac
        [ "$state" = ready ]
    }

    # A unit that is not enabled may still be on its way, because another one wants it.
    is_expected() {
        [ -S "$socket" ] && return
        facts=$(bounded systemctl show --property=ActiveState,Job,UnitFileState -- "$unit" 2>/dev/null) || return 0
        case $facts in
        *UnitFileState=enabled* | *Job=[1-9]*) return 0 ;;
        *ActiveState=inactive*) return 1 ;;
        esac
    }

    if ! is_expected; then
        echo "not waiting: $unit is not enabled, and nothing is starting it"
        exit 0
    fi

    choose_client "$protocol"
    tick
    started=$now
    until ask "$socket"; do
        tick
        if [ $((now - started)) -ge $((timeout * 100)) ]; then
            # <3> is the journal's error priority.
            echo "<3>gave up after $timeout s ($state): $why. The boot goes on; see journalctl -b -u $unit"
            exit 1
        fi
        nap
    done
    tick
    echo "ready after $(((now - started) * 10)) ms: $why"
  /etc/systemd/system/kubeadm.service.d/50-nodeready-gate.conf: |
    # Managed by nodeready.k8s. Its next run replaces any edit.
    [Unit]
    Wants=nodeready-gate.service
    After=nodeready-gate.service
  /etc/systemd/system/kubelet.service.d/50-nodeready-order.conf: |
    # Managed by nodeready.k8s.
    [Unit]
    After=containerd.service
  /etc/systemd/system/nodeready-gate.service: |
    # Managed by nodeready.k8s. Its next run replaces any edit.
    [Unit]
    Description=Wait until the container runtime answers
    # Never after the runtime, whose start may have no timeout, nor after multi-user.target, which follows
    # kubeadm.service. These two only keep the deadline from running out before the runtime may start.
    After=network.target cloud-config.service
    # A node that has joined does not run kubeadm again.
    ConditionPathExists=!/etc/kubernetes/kubelet.conf
    ConditionPathExists=!/var/lib/kubelet/pki/kubelet-client-current.pem

    [Service]
    Type=oneshot
    RemainAfterExit=yes
    ExecStart=/bin/sh /etc/nodeready/gate.sh
    TimeoutStartSec=135
    SyslogIdentifier=nodeready-gate
    StandardOutput=journal+console
  /var/lib/kubelet/config.yaml: |
    apiVersion: kubelet.config.k8s.io/v1beta1
    kind: KubeletConfiguration
    cgroupDriver: systemd
switched:
  /etc/containerd/config.toml: |
    version = 2

    [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
      runtime_type = "io.containerd.runc.v2"

    [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
      SystemdCgroup = true
  /var/lib/kubelet/config.yaml: |
    apiVersion: kubelet.config.k8s.io/v1beta1
    kind: KubeletConfiguration
    cgroupDriver: systemd
