---
nodeready_root: /
nodeready_runtime: auto
nodeready_settings: []
nodeready_waivers: []
nodeready_image_name: "{{ packer_build_name | default(inventory_hostname, true) }}"
nodeready_baseline: auto
nodeready_baseline_dir: nodeready-baselines
nodeready_drift_fail_on: info
nodeready_versions: {}
nodeready_user_data: ""
nodeready_user_data_file: ""
nodeready_fail_on: error
nodeready_report_dir: nodeready-report
