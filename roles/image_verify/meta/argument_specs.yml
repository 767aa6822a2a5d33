---
argument_specs:
  main:
    short_description: Stop the build of an image that would not boot and join, or that has drifted
    description:
      - Audits the image with C(purpose=image), compares it and its base image with their baselines, and leaves JSON and
        JUnit on the controller. The result is in C(nodeready_verified). It changes nothing on the image.
      - Every variable may be a string, as image-builder passes them.
    author: The nodeready.k8s maintainers (@nodeready)
    options:
      nodeready_root:
        description: The image's root directory, such as a mounted disk.
        type: str
        default: /
      nodeready_source:
        description: A disk image, archive or support bundle on the controller, to read in place of the host.
        type: str
      nodeready_settings:
        description:
          - Your own settings, as a list of module calls, its JSON text, or the name of a file on the controller.
          - An image that differs gets a warning.
        type: raw
        default: []
      nodeready_nameservers:
        description: The nameservers that the image may set. The builder's DHCP lease does not count.
        type: list
        elements: str
        default: []
      nodeready_runtime:
        description: The kubelet's runtime, such as C(containerd), for an image that has several enabled.
        type: str
        default: auto
      nodeready_waivers:
        description:
          - Accepted findings, each with C(id), C(reason), C(expires) and optionally C(path).
          - Those in C(waivers.yml) beside the baselines count too.
        type: list
        elements: dict
        default: []
      nodeready_image_name:
        description: Names the baseline files. By default it is Packer's name for the build, or else the host's.
        type: str
      nodeready_image_release:
        description:
          - The release of Kubernetes that is built. Under image-builder it is C(kubernetes_semver), and elsewhere empty.
          - With it, baselines and reports are also named for Packer's builder, the variant and this release.
        type: str
      nodeready_image_variant:
        description: What else tells this target from others, as a mapping or as C(arch=arm64,kubevirt=true).
        type: dict
        default: {}
      nodeready_baseline:
        description:
          - V(auto) compares with a baseline that is there and records one that is not.
          - V(compare) fails when there is none, which suits CI. V(record) accepts all drift. V(ignore) does neither.
        type: str
        choices: [auto, compare, record, ignore]
        default: auto
      nodeready_baseline_dir:
        description: The folder of the baselines on the controller, from the folder in which Ansible was started.
        type: str
        default: nodeready-baselines
      nodeready_drift_fail_on:
        description: The lowest severity of drift that fails the build. By default any drift does.
        type: str
        choices: [info, warning, error, never]
        default: info
      nodeready_versions:
        description: Versions to assume, as a mapping or as C(kubelet=1.34.3,containerd=2.1.9).
        type: dict
        default: {}
      nodeready_user_data:
        description: Judges the image as it will be after a first boot with this. See M(nodeready.k8s.node_audit).
        type: raw
        default: ""
      nodeready_user_data_file:
        description: The same, as a file on the controller.
        type: str
        default: ""
      nodeready_fail_on:
        description: The lowest severity that fails the build. V(warning) also fails for a check that could not run.
        type: str
        choices: [error, warning, never]
        default: error
      nodeready_report_dir:
        description:
          - The folder of the report on the controller, from the folder in which Ansible was started.
          - By default it is C(nodeready-report), and with O(nodeready_image_release) a folder for this build in that.
        type: str
