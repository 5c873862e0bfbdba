"""NVIDIA's redistributable archives, from a local mirror in their layout."""

import json
import os
import tarfile

import pytest

from nvccfix._base.components import COMPONENTS
from nvccfix._toolchain.fetch.unpack import BadArchive, unpack
from tests.toolchain.fetcher import FROM_ARCHIVES
from tests.toolchain.mirror import tarred, zipped

AS_ON_WINDOWS = """
import nvccfix._base.programs as programs, nvccfix._toolchain.fetch.pins as pins
programs.WINDOWS, programs.EXE, pins.PLATFORM = True, ".exe", "windows-x86_64"
"""


def link(target):
    return tarfile.SYMTYPE, target


def offer_toolkit(mirror, release, nvcc="bin/nvcc", cccl="cuda_cccl", more=(), **options):
    mirror.archive("cuda_nvcc", release, {nvcc: release}, release, **options)
    for name in ("cuda_cudart", cccl, *more):
        mirror.archive(name, release, {f"lib/{name}": ""}, release, **options)


def test_cuda_11_is_the_last_update_of_the_newest_whole_release(fetcher):
    for release in ("11.6.2", "11.7.0", "11.7.1"):
        offer_toolkit(fetcher.mirror, release)
    fetcher.mirror.archive("cuda_nvcc", "11.8.89", {"bin/nvcc": ""})
    fetcher.fetch("fetch_toolkit((11,), True)")
    root = fetcher.store / "toolkit-11.7"
    assert (root / "bin/nvcc").read_text() == "11.7.1"
    assert os.access(root / "bin/nvcc", os.X_OK)
    assert all((root / name).exists() for name in ("lib64/cuda_cudart", "lib64/cuda_cccl", "LICENSE-cuda_nvcc"))


@pytest.mark.large
def test_the_archives_have_a_release_that_the_other_sources_lack(fetcher):
    offer_toolkit(fetcher.mirror, "13.3.1", cccl="cccl", more=["cuda_crt", "libnvvm"])
    fetcher.fetch("fetch_toolkit((13, 3), True)")
    assert sorted(os.listdir(fetcher.store / "toolkit-13.3/lib")) == ["cccl", "cuda_crt", "cuda_cudart", "libnvvm"]


def test_windows_gets_its_toolkit_and_import_libraries(fetcher):
    mirror, windows = fetcher.mirror, {"platform": "windows-x86_64"}
    offer_toolkit(mirror, "11.8.0", "bin/nvcc.exe", **windows)
    props = "visual_studio_integration/MSBuildExtensions/CUDA 11.8.props"
    mirror.archive("visual_studio_integration", "11.8.86", {props: ""}, **windows)
    mirror.archive("libcurand", "10.3", {"include/curand.h": "", "lib/x64/curand.lib": ""}, **windows)
    calls = "fetch_toolkit((11, 8), True).program", "fetch_components(['curand'], (11, 8), True)[0].library_folders"
    said = fetcher.fetch(*calls, before=AS_ON_WINDOWS)
    assert all(path in said for path in ("toolkit-11.8/bin/nvcc.exe", "curand-11.8/lib/x64"))
    assert (fetcher.store / "toolkit-11.8/extras" / props).exists()


def test_of_an_archive_for_static_libraries_only_those_are_kept(fetcher):
    files = {"lib/libcurand_static.a": "", "lib/libcurand.so.10": "", "lib/libcurand.so": link("libcurand.so.10")}
    fetcher.mirror.archive("libcurand", "10.3", files)
    fetcher.fetch("fetch_static_libraries('curand', (11, 8), True)")
    assert os.listdir(fetcher.store / "curand-static-11.8/lib") == ["libcurand_static.a"]


@pytest.mark.parametrize("as_address", [True, False])
def test_a_mirror_may_be_a_folder(fetcher, project, as_address):
    for path, body in fetcher.mirror.files.items():
        if path.startswith("/redist/"):
            project.write(f"a mirror{path}", body)
    folder = project / "a mirror/redist"
    fetcher.variables["NVCCFIX_CUDA_REDIST"] = folder.as_uri() if as_address else "../a mirror/redist/"
    fetcher.fetch(FROM_ARCHIVES)
    assert (fetcher.stored(), fetcher.mirror.requests) == (["nvjpeg-11.7"], [])


def test_a_mirror_that_is_not_there_is_named(fetcher):
    fetcher.variables["NVCCFIX_CUDA_REDIST"] = str(fetcher.home / "absent")
    assert "NVCCFIX_CUDA_REDIST is neither a folder nor" in fetcher.fetch(FROM_ARCHIVES, status=1)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"relative_path": "../other/x.tar.xz"}, "no proper path and hash"),
        ({"sha256": ""}, "no proper path and hash"),
        (None, "redistrib_11.7.1.json cannot be read"),
    ],
)
def test_a_bad_manifest_leads_to_no_download(fetcher, fault, message):
    files, name = fetcher.mirror.files, "/redist/redistrib_11.7.1.json"
    manifest = json.loads(files[name])
    next(each for each in manifest["libnvjpeg"].values() if isinstance(each, dict)).update(fault or {})
    files[name] = json.dumps(manifest).encode() if fault else b"<html>Please sign in"
    assert message in fetcher.fetch(FROM_ARCHIVES, status=1)
    assert (fetcher.mirror.downloads(), fetcher.stored()) == ([], [])


def test_an_unsafe_archive_stops_the_fetch(fetcher):
    fetcher.mirror.archive("libnvjpeg", "11.9", {"include/nvjpeg.h": "", "lib": link("../..")}, release="11.7.1")
    assert "the link lib leads out of it; nothing was kept" in fetcher.fetch(FROM_ARCHIVES, status=1)
    assert fetcher.stored() == []


@pytest.mark.parametrize(
    "contents",
    [
        {"../outside": "changed"},
        {"OUTSIDE": "changed"},
        {"up": link(".."), "up/outside": "changed"},
        {"file": link("OUTSIDE")},
        {"here": link("."), "file": link("here/../outside")},
        {"file": link("later/../outside"), "later": link(".")},
        {"file": (tarfile.LNKTYPE, "../outside")},
        {"soft": link("../outside"), "file": (tarfile.LNKTYPE, "soft")},
        {"pipe": (tarfile.FIFOTYPE, "")},
    ],
)
def test_no_member_reaches_outside(project, contents):
    outside = project.write("outside", "mine")

    def placed(text):
        return text.replace("OUTSIDE", str(outside))

    members = {
        placed(name): each if isinstance(each, str) else (each[0], placed(each[1])) for name, each in contents.items()
    }
    with pytest.raises(BadArchive):
        unpack(str(project.write("a.tar", tarred(members))), "unpacked")
    assert (outside.read_text(), outside.stat().st_nlink) == ("mine", 1)


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("a.zip", zipped({"..\\outside": ""})),
        ("a.zip", zipped({"C:/outside": ""})),
        ("a.zip", b"cut"),
        ("a.tar.xz", tarred({"file": os.urandom(9000).hex()}, "xz")[:5000]),
    ],
    ids=["backslash", "drive", "no zip", "cut tar"],
)
def test_a_bad_archive_is_refused(project, name, body):
    with pytest.raises(BadArchive):
        unpack(str(project.write(name, body)), "unpacked")


def test_links_inside_an_archive_are_kept_and_never_written_through(project):
    first = {
        "lib/a.so.1": "a",
        "lib/a.so": link("a.so.1"),
        "lib/b": link("a.so.1"),
        "c": (tarfile.LNKTYPE, "lib/a.so.1"),
    }
    for contents in (first, {"lib/b": "b"}):
        unpack(str(project.write("a.tar", tarred(contents))), "unpacked")
    assert [(project / "unpacked" / name).read_text() for name in ("lib/a.so", "lib/b", "c")] == ["a", "b", "a"]


@pytest.mark.parametrize(
    ("component", "cuda", "archive"),
    [
        ("cublas", (11, 8), "libcublas"),
        ("nvrtc", (11, 8), "cuda_nvrtc"),
        ("nvml", (11, 8), "cuda_nvml_dev"),
        ("profiler", (11, 7), "cuda_nvprof"),
        ("profiler", (11, 8), "cuda_profiler_api"),
        ("culibos", (12, 9), ""),
        ("culibos", (13, 0), "cuda_culibos"),
        ("cudnn", (12, 9), ""),
    ],
)
def test_the_names_in_nvidias_manifests(component, cuda, archive):
    assert COMPONENTS[component].archive(cuda) == archive
