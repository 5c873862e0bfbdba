"""Replaying a download exactly, from data that a stranger wrote."""

import shutil
from ast import literal_eval

import pytest

from nvccfix._toolchain.fetch.pins import PLATFORM, read_pin
from tests.toolchain.fetcher import FROM_CONDA, FROM_WHEELS, QUICK_SOURCES

PIN = {"name": "cublas", "cuda": "12.9", "platform": PLATFORM, "source": "conda", "packages": ["libcublas 12.9"]}


def pin_from(fetcher, call):
    return literal_eval(fetcher.fetch(f"pin_of({call}[0]).as_data()").splitlines()[-1])


def pinned(call, pin, allowed=True):
    return call.replace("True)", f"{allowed}, pins=[read_pin({pin!r})])")


def offer_newer(mirror):
    mirror.conda("libcurand-dev", "20", {"targets/x/include/curand.h": "newer"})
    mirror.wheel("nvidia-nccl-cu12", "20", {"nvidia/nccl/include/nccl.h": "newer"})
    mirror.archive("libnvjpeg", "20", {"include/nvjpeg.h": "newer"}, release="11.7.2")


def with_wrong_hash(pin):
    return {**pin, "packages": [f"{pin['packages'][0].partition(' sha256')[0]} sha256:{'0' * 64}"]}


@pytest.mark.large
@QUICK_SOURCES
def test_a_pin_gives_the_same_files_and_a_wrong_hash_none(fetcher, call):
    pin = pin_from(fetcher, call)
    assert not any(word in str(pin) for word in ("/", "127.0.0.1"))
    assert "wrong hash" in fetcher.fetch(pinned(call, with_wrong_hash(pin)), status=1)
    assert len(fetcher.stored()) == 1
    shutil.rmtree(fetcher.store)
    offer_newer(fetcher.mirror)
    newer = pin_from(fetcher, call)
    assert "can download the pinned" in fetcher.fetch(pinned(call, pin, allowed=False), status=1)
    assert pin_from(fetcher, pinned(call, pin)) == pin != newer
    fetcher.mirror.requests.clear()
    assert [pin_from(fetcher, each) for each in (pinned(call, pin, allowed=False), call)] == [pin, newer]
    assert fetcher.mirror.requests == []


@pytest.mark.large
def test_uv_replays_a_pin_too(fetcher, uv_folder):
    pin, variables = pin_from(fetcher, FROM_WHEELS), fetcher.variables
    shutil.rmtree(fetcher.store)
    offer_newer(fetcher.mirror)
    variables.update(UV_DEFAULT_INDEX=variables["PIP_INDEX_URL"], PATH=f"{uv_folder}:{variables['PATH']}")
    assert "wrong hash" in fetcher.fetch(pinned(FROM_WHEELS, with_wrong_hash(pin)), status=1)
    assert pin_from(fetcher, pinned(FROM_WHEELS, pin)) == pin
    assert "newer" not in next(fetcher.store.rglob("nccl.h")).read_text()
    assert pin_from(fetcher, FROM_WHEELS)["packages"][0].startswith("nvidia-nccl-cu12 20 ")  # the pin set no other's


@QUICK_SOURCES
def test_a_pin_cannot_add_a_package(fetcher, call):
    pin = pin_from(fetcher, call)
    for offer in (fetcher.mirror.conda, fetcher.mirror.wheel):
        offer("other", "1")
    fetcher.mirror.archive("other", "1", {}, release="11.7.1")
    shutil.rmtree(fetcher.store)
    fetcher.mirror.requests.clear()
    said = fetcher.fetch(pinned(call, {**pin, "packages": [*pin["packages"], "other 1"]}), status=1)
    assert "differs from the packages that nvccfix takes for it, in other" in said
    assert (fetcher.mirror.downloads(), fetcher.stored()) == ([], [])


@pytest.mark.parametrize(
    ("source", "package"),
    [("conda", "libcurand-dev 9"), ("wheels", "nvidia-curand-cu12 9"), ("archives", "libcurand 9")],
)
def test_a_pin_cannot_take_another_releases_version(fetcher, source, package):
    mirror = fetcher.mirror
    mirror.conda("cuda-version", "12.1")
    mirror.conda("libcurand-dev", "9", {"include/curand.h": ""}, ["cuda-version 12.1.*"])
    mirror.wheel("cuda-toolkit", "12.9.0", requires=["nvidia-curand-cu12==10.*"])
    mirror.wheel("nvidia-curand-cu12", "9", {"nvidia/curand/include/curand.h": ""})
    mirror.archive("libcurand", "9", {"include/curand.h": ""}, release="12.1.0")
    pin = {**PIN, "name": "curand", "source": source, "packages": [package]}
    assert "not offered" in fetcher.fetch(pinned(FROM_CONDA, pin), status=1)


def test_a_pin_cannot_choose_a_source_that_nvccfix_avoids(fetcher):
    fetcher.mirror.conda("nccl", "2", {"include/nccl.h": ""})
    assert "no source" in fetcher.fetch(pinned(FROM_WHEELS, {**PIN, "name": "nccl", "packages": ["nccl 2"]}), status=1)


def test_a_version_in_another_spelling_is_not_stored_again_and_again(fetcher):
    pin = {**PIN, "name": "nccl", "source": "wheels", "packages": ["nvidia-nccl-cu12 2.0.0"]}
    assert "the pin's versions differ from 2.0;" in fetcher.fetch(pinned(FROM_WHEELS, pin), status=1)


def test_a_pin_that_does_not_fit_is_passed_over(fetcher):
    others = ({"name": "curand", "platform": "windows-x86_64"}, {"name": "curand", "cuda": "12.4"}, {})
    fetcher.fetch(*(pinned(FROM_CONDA, PIN | other) for other in others))
    assert fetcher.stored() == ["curand-12.9"]


@pytest.mark.parametrize(
    "fault",
    [
        {"url": "https://mirror.example"},
        {"name": "../cublas"},
        {"name": ["cublas"]},
        {"cuda": 12.9},
        {"cuda": "12.9\n"},
        {"platform": ""},
        {"source": "bioconda"},
        {"packages": []},
        {"packages": "libcublas 12.9"},
        {"packages": ["libcublas 1", "libcublas 2"]},
        *(
            {"packages": [package]}
            for package in (
                "other::libcublas 12.9",
                "libcublas @ https://mirror.example/a.whl",
                "--index-url 1",
                "libcublas 12.*",
                'libcublas 1",channel="other',
                "libcublas 1\n-r other",
                "libcublas 1 md5:00",
                7,
            )
        ),
    ],
    ids=str,
)
def test_anything_but_plain_data_is_refused(fault):
    assert read_pin(PIN).as_data() == PIN
    with pytest.raises(ValueError, match=r"pin|is not a|nothing named"):
        read_pin(PIN | fault)
