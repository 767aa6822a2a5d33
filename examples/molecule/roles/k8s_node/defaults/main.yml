---
k8s_node_max_pods: 50
k8s_node_open_files: 16384
