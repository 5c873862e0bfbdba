import pytest

from tests.installers.shop import Shop


@pytest.fixture(params=[pytest.param("pip", marks=pytest.mark.large), "uv"])
def shop(request, project, monkeypatch):
    return Shop(project, monkeypatch, request.param)


@pytest.fixture
def pip(project, monkeypatch):
    return Shop(project, monkeypatch, "pip")


@pytest.fixture
def uv(project, monkeypatch):
    return Shop(project, monkeypatch, "uv")
