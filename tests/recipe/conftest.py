import pytest

from tests.recipe.projects import old_project


@pytest.fixture
def old(project, monkeypatch):
    """A project of one user, who has a data folder that no other test shares."""
    monkeypatch.setenv("XDG_DATA_HOME", f"{project.folder}-data")
    return old_project(project)
