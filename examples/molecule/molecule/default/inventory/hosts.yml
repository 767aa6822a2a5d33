---
all:
  hosts:
    node:
      lab_node: {containerd: "2.1", kubernetes: "1.34"}
