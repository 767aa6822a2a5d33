---
nodeready_root: /
nodeready_runtime: auto
nodeready_settings: []
nodeready_nameservers: []
nodeready_waivers: []
nodeready_image_name: "{{ packer_build_name | default(inventory_hostname, true) }}"
nodeready_image_release: "{{ kubernetes_semver | default('') if packer_builder_type is defined else '' }}"
nodeready_image_variant: {}
nodeready_baseline: auto
nodeready_baseline_dir: nodeready-baselines
nodeready_drift_fail_on: info
nodeready_versions: {}
nodeready_user_data: ""
nodeready_user_data_file: ""
nodeready_fail_on: error
nodeready_report_dir: >-
  nodeready-report{{ '/' ~ lookup('nodeready.k8s._image_target') ~ '-' ~ nodeready_image_release if nodeready_image_release else '' }}
