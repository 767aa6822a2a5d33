---
nodeready_control_plane_group: control_plane
nodeready_control_plane_endpoint: ""
nodeready_init_config: ""
nodeready_init_args: []
nodeready_join_config: ""
nodeready_join_args: []
nodeready_token_ttl: 15m
nodeready_kubeadm_timeout: 600
nodeready_kubeadm_executable: kubeadm
nodeready_kubeadm_reset: false
nodeready_fail_on: error
nodeready_nameservers: []
nodeready_waivers: []
