import pytest


def test_the_workload_runs(lab, fleet):
    fleet.wait_for_workload()
    fleet.start_probe()
    for name in fleet.workers:
        lab[name].wait_for("pgrep -xf 'sleep 86399' > /run/agent-before")


@pytest.mark.parametrize("name", ["worker1", "worker2"])
def test_the_image_cannot_be_pulled(fleet, name):
    fleet.start_pod("early", name, "127.0.0.1:5009/app:1")
    fleet.wait_for_pod("early", "ErrImagePull|ImagePullBackOff")
    fleet.kubectl("delete pod early")
    fleet.place_sandboxes(name)
