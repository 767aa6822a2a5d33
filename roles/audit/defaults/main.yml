---
nodeready_root: /
nodeready_versions: {}
nodeready_runtime: auto
nodeready_settings: []
nodeready_purpose: node
nodeready_nameservers: []
nodeready_follow_dhcp: false
nodeready_resolve_names: []
nodeready_dns_timeout: 4
nodeready_ask_api_server: true
nodeready_user_data_file: ""
nodeready_waivers: []
nodeready_fail_on: error
nodeready_report_dir: nodeready-report
nodeready_report_publish: false
