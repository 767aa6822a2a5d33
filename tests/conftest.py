import pytest


@pytest.fixture(scope="session", autouse=True)
def _held_backups_stay_out_of_the_home_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NODEREADY_BACKUP_DIR", str(tmp_path_factory.mktemp("held-backups")))
        yield
