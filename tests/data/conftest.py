import pytest


@pytest.fixture
def store(monkeypatch, tmp_path):
    """The directory of the artifact store. Ask for it before `rig`."""
    monkeypatch.setenv("ONCEWARD_ARTIFACT_URL", (tmp_path / "store").as_uri())
    return tmp_path / "store"
