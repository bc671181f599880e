import pytest

from tests.promises.releases import RELEASES, serving, unpack


@pytest.fixture(scope="session", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """The folder of one recorded release."""
    return request.param


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def database(release, folder):
    """The release's database, not yet opened, with its config in the working directory."""
    return unpack(release, folder)


@pytest.fixture(scope="session")
def served(release, tmp_path_factory):
    with serving(release, tmp_path_factory.mktemp("served")) as running:
        yield running
