---
all:
  vars:
    nodeready_kubectl_host: control
    nodeready_kubectl_become: true
    nodeready_kubeconfig: /etc/kubernetes/admin.conf
    nodeready_health_period: 3
    # Nothing listens at this registry, so an image can only come from its mirror.
    nodeready_settings:
      - containerd_registry: {registry: "127.0.0.1:5009", mirrors: ["http://192.0.2.10:5000"]}
  children:
    control_plane:
      hosts:
        control:
          lab_node: {containerd: "2.1", kubernetes: "1.34", cluster: control_plane, address: 10, lifetime: 3600}
    workers:
      hosts:
        worker1:
          lab_node: {containerd: "1.7", kubernetes: "1.34", cluster: worker, lifetime: 3600}
        worker2:
          lab_node: {containerd: "2.1", kubernetes: "1.34", cluster: worker, lifetime: 3600}
