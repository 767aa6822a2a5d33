"""Values that the kubelet can decode, and then refuses to start with.

From kubernetes/kubernetes: pkg/kubelet/apis/config/validation, cmd/kubelet/app, and the managers that start with it.
tests/differential/test_kubelet_values.py gives each rule's values to the real kubelets. Where the lab lacks the release
in which a rule may have begun, the rule starts at the next one that the lab has.
"""
