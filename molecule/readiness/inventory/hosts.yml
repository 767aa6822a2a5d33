---
all:
  hosts:
    control:
      lab_node: {containerd: "2.1", kubernetes: "1.34", cluster: control_plane, address: 10}
    first:
      lab_node: {containerd: "1.7", kubernetes: "1.34", images: [pause, workload], address: 11}
    second:
      lab_node: {containerd: "2.1", kubernetes: "1.34", cluster: worker, address: 12}
