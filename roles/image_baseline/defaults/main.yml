---
nodeready_root: /
nodeready_runtime: auto
nodeready_waivers: []
nodeready_image_name: "{{ packer_build_name | default(inventory_hostname, true) }}"
nodeready_image_release: "{{ kubernetes_semver | default('') if packer_builder_type is defined else '' }}"
nodeready_image_variant: {}
nodeready_baseline: auto
nodeready_baseline_dir: nodeready-baselines
nodeready_drift_fail_on: info
