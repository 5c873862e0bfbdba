import socket

import pytest

from tests.toolchain.fetcher import Fetcher
from tests.toolchain.mirror import Mirror
from tools import toolbox


@pytest.fixture
def fetcher(tmp_path):
    mirror = Mirror()
    (tmp_path / "home é").mkdir()
    yield Fetcher(tmp_path / "home é", mirror)
    mirror.close()


@pytest.fixture
def dead_url():
    """A port of ours on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture(scope="session")
def uv_folder():
    folder = toolbox.CACHE / "uv"
    toolbox.once(folder, "uv", lambda: toolbox.pip("install", "--target", folder, "uv"))
    return folder / "bin"
