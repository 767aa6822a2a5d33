"""Where kubeadm's output ends up when nothing of ours ran it."""

CLOUD_INIT_OUTPUT = "/var/log/cloud-init-output.log"
KUBEADM_UNIT_PATH = "/etc/systemd/system/kubeadm.service"
GAVE_UP = "error execution phase "
