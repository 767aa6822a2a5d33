---
argument_specs:
  main:
    short_description: See what a new base image changes before the build touches it
    description:
      - Records the base image's baseline, or prints how it differs. C(image_verify) then fails the build for that drift.
      - On a booted machine it keeps a copy under /run, so that a play that is run again still judges the base image.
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
