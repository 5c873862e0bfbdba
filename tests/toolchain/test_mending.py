"""A download that has lost files, also one that the released version made."""

import subprocess

import pytest

from tests.toolchain.fetcher import FROM_CONDA, FROM_WHEELS, QUICK_SOURCES
from tests.toolchain.released import released_python


def offer_more(fetcher, version):
    for offer, name, root in (
        (fetcher.mirror.conda, "libcurand-dev", "targets/x/"),
        (fetcher.mirror.wheel, "nvidia-nccl-cu12", "nvidia/nccl/"),
        (lambda *given: fetcher.mirror.archive(*given, release=f"11.7.{version - 18}"), "libnvjpeg", ""),
    ):
        names = ("include/curand.h", "include/nccl.h", "include/nvjpeg.h", "lib/lost.so", "share/doc.txt")
        offer(name, f"{version}.0", {root + each: str(version) for each in names})


def assert_is_mended(fetcher, call):
    (lost,), (edited,), (spare,) = (list(fetcher.store.rglob(name)) for name in ("lost.so", "nccl.h", "doc.txt"))
    edited.write_text("the user's patch")
    spare.unlink()
    fetcher.fetch(call.replace("True", "False"))
    lost.unlink()
    offer_more(fetcher, 21)
    assert "lib/lost.so and whatever else" in fetcher.fetch(call.replace("True", "False"), status=1)
    assert "mended" in fetcher.fetch(call, call.replace("True", "False"))
    assert (lost.read_text(), edited.read_text(), len(fetcher.stored())) == ("20", "the user's patch", 1)


@pytest.mark.large
@QUICK_SOURCES
def test_lost_files_come_back_from_the_same_packages(fetcher, call):
    offer_more(fetcher, 20)
    fetcher.fetch(call)
    assert_is_mended(fetcher, call)


@pytest.mark.large
@pytest.mark.parametrize("call", [FROM_CONDA, FROM_WHEELS], ids=["conda", "wheels"])
def test_a_released_download_is_mended_too(fetcher, project, call):
    offer_more(fetcher, 20)
    code = f"from nvccfix._toolchain.fetch.wants import *; {call}"
    subprocess.run([*released_python(project), "-c", code], env=fetcher.variables, check=True)
    has_hash = "sha256:" in fetcher.fetch(f"pin_of({call}[0]).as_data()")
    assert has_hash == (call == FROM_CONDA)
    assert_is_mended(fetcher, call)


def test_packages_that_are_gone_cannot_mend_it(fetcher):
    fetcher.fetch(FROM_CONDA)
    next(fetcher.store.rglob("curand.h")).unlink()
    fetcher.mirror.records.pop("libcurand-dev-10.3-0.tar.bz2")
    offer_more(fetcher, 20)
    (fetcher.store / "conda-index").rename(fetcher.home / "old index")
    assert "Try: nvccfix toolchains prune curand-12.9" in fetcher.fetch(FROM_CONDA, status=1)
