---
all:
  hosts:
    machine:
      lab_node:
        containerd: "1.7"
        programs: [ignition-2.14]
        files:
          # Debian's Ignition always relabels, and the lab has no SELinux.
          /usr/local/bin/setfiles: |
            #!/bin/sh
            cat >/dev/null
          /usr/local/bin/first-boot: |
            #!/bin/sh -e
            # Ignition's fetch and files stages with the config in $1, on a /sysroot that has only /etc/hostname.
            # With a second argument, /sysroot is kept as it is.
            [ -n "$2" ] || rm -rf /sysroot
            rm -rf /run/ignition /run/ignition.json
            mkdir -p /sysroot/etc/selinux
            echo SELINUXTYPE=none >/sysroot/etc/selinux/config
            echo image >/sysroot/etc/hostname
            for stage in fetch files; do
                IGNITION_CONFIG_FILE=$1 /opt/lab/ignition-2.14/bin/ignition \
                    -platform file -stage $stage -root /sysroot -log-to-stdout
            done
