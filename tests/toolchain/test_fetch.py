"""Fetching and its faults, with the real pip, uv and py-rattler against a local mirror."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from nvccfix._toolchain.fetch import libraries, toolkits
from nvccfix._toolchain.fetch.condarc import read_conda_settings
from nvccfix._toolchain.gpus import Driver
from tests.support import NVCCFIX, need
from tests.toolchain.fetcher import EACH_SOURCE, FROM_ARCHIVES, FROM_CONDA, FROM_WHEELS, Fetcher
from tests.toolchain.mirror import Mirror

UNASKED = "fetch_components(['curand'], (12, 9), False)"


def test_without_consent_no_server_is_asked(fetcher):
    said = fetcher.fetch(UNASKED, status=1)
    assert "cuRAND for CUDA 12.9 (about 50 MB)" in said
    assert "nvccfix run --fetch" in said
    assert (fetcher.mirror.requests, fetcher.stored()) == ([], [])


@pytest.mark.parametrize(("answer", "stored"), [("y", ["curand-12.9", "nccl-12"]), ("", [])])
def test_a_terminal_is_asked_once(fetcher, answer, stored):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    calls = [UNASKED, FROM_WHEELS.replace("True", "False")]
    process = fetcher.start(*calls, stdin=terminal, stderr=terminal)
    process.communicate(timeout=120)
    said = os.read(keyboard, 1 << 16).decode()
    os.close(keyboard), os.close(terminal)
    assert said.count("[y/N]") == 1
    assert all(part in said for part in ("libcurand-dev", "about 50 MB", "NVIDIA's licence"))
    assert fetcher.stored() == stored
    assert bool(fetcher.mirror.requests) == bool(stored)


@EACH_SOURCE
def test_what_was_fetched_serves_offline_and_unasked(fetcher, call):
    (fetcher.home / "pip.py").write_text("raise SystemExit('the project was imported')")
    folder = fetcher.fetch(f"{call}[0].include_folders[0]").splitlines()[-1]
    assert len(list(Path(folder).glob("*.h"))) == 1
    fetcher.mirror.requests.clear()
    assert fetcher.fetch(f"{call.replace('True', 'False')}[0].include_folders[0]").strip() == folder
    assert fetcher.mirror.requests == []
    assert not any((fetcher.home / name).exists() for name in (".cache", ".conda", ".local/lib"))


def test_only_what_is_needed_is_downloaded_and_only_once(fetcher):
    mirror = fetcher.mirror
    mirror.conda("libstdcxx", "16", {"lib/libstdc++.so.6": ""})
    mirror.conda("libnvjitlink-dev", "12.9", {"include/nvJitLink.h": ""})
    mirror.conda("libcusparse", "12.5", {"lib/libcusparse.so.12": ""}, ["libstdcxx", "libnvjitlink-dev"])
    mirror.conda("libcusparse-dev", "12.5", {"include/cusparse.h": ""}, ["libcusparse"])
    mirror.conda("libcusolver-dev", "11.7", {"include/cusolverDn.h": ""}, ["libcusparse"])
    fetcher.fetch(
        "fetch_components(['cusparse'], (12, 9), True)", "fetch_components(['cusolver'], (12, 9), True, ['cublas'])"
    )
    assert fetcher.stored() == ["cusolver-12.9", "cusparse-12.9", "nvjitlink-12.9"]
    names = sorted(file.rsplit("-", 2)[0] for file in mirror.downloads())
    assert names == ["libcusolver-dev", "libcusparse", "libcusparse-dev", "libnvjitlink-dev"]


@pytest.mark.large
def test_the_newest_toolkit_that_solves_is_taken(fetcher):
    fetcher.mirror.conda("cuda-version", "12.6")
    fetcher.mirror.conda("cuda-nvcc-impl", "12.6.85", {"bin/nvcc": ""}, ["cuda-version 12.6.*"])
    for name in ("cuda-cudart-dev", "cuda-driver-dev"):
        fetcher.mirror.conda(name, "12.6")
    assert fetcher.fetch("fetch_toolkit((12,), True).program").endswith(f"{fetcher.store}/toolkit-12.6/bin/nvcc\n")
    assert "it is not offered. Try: NVIDIA's installer" in fetcher.fetch("fetch_toolkit((12, 9), True)", status=1)


@pytest.mark.large
def test_without_rattler_wheels_serve_at_the_pins_of_an_update_that_is_whole(fetcher):
    for update in ("0", "1"):
        fetcher.mirror.wheel("cuda-toolkit", f"12.9.{update}", requires=[f"nvidia-curand-cu12==10.{update}.*"])
    for version in ("10.0.5", "11.0"):
        fetcher.mirror.wheel("nvidia-curand-cu12", version, {"nvidia/curand/include/curand.h": ""})
    said = fetcher.fetch(FROM_CONDA, before="import sys; sys.modules['rattler'] = None")
    assert "('nvidia-curand-cu12 10.0.5',)" in said


@pytest.mark.large
def test_a_python_without_pip_fetches_too(fetcher):
    if not list(Path(os.__file__).parent.glob("ensurepip/_bundled/pip-*.whl")):
        fetcher.variables["PATH"] = f"{Path(sys.executable).parent}:{fetcher.variables['PATH']}"
    fetcher.variables.update(PIP_REQUIRE_VIRTUALENV="1", PIP_USER="1")
    fetcher.fetch(FROM_WHEELS, before="import sys; sys.modules['pip'] = None")
    assert fetcher.stored() == ["nccl-12"]


@pytest.mark.large
def test_uvs_index_is_obeyed_and_its_hashes_checked(fetcher, uv_folder, dead_url):
    variables = fetcher.variables
    variables.update(UV_DEFAULT_INDEX=variables["PIP_INDEX_URL"], PIP_INDEX_URL=dead_url, UV_NO_CACHE="1")
    variables["PATH"] = f"{uv_folder}:{variables['PATH']}"
    fetcher.offer(is_forged=True)
    assert "wrong hash" in fetcher.fetch(FROM_WHEELS, status=1)
    fetcher.offer()
    fetcher.fetch(FROM_WHEELS)
    assert fetcher.stored() == ["nccl-12"]


@EACH_SOURCE
def test_a_wrong_hash_is_refused(fetcher, call):
    fetcher.offer(is_forged=True)
    assert "wrong hash" in fetcher.fetch(call, status=1)
    assert fetcher.stored() == []


def test_a_placeholder_is_refused(fetcher):
    fetcher.mirror.wheel("nvidia-nccl-cu13", "0.0.1")
    assert "hold no nccl.h" in fetcher.fetch("fetch_components(['nccl'], (13, 0), True)", status=1)
    assert fetcher.stored() == []


@pytest.mark.large
def test_no_network_is_named_without_the_password(fetcher, dead_url):
    url = dead_url.replace("//", "//me:hunter2@")
    fetcher.variables.update(CONDA_CHANNEL_ALIAS=url, PIP_INDEX_URL=url, NVCCFIX_CUDA_REDIST=url)
    said = fetcher.fetch(FROM_CONDA, status=1)
    assert said.count("cannot be reached") == 3
    assert "Try: NVIDIA's installer" in said
    assert "hunter2" not in said
    assert fetcher.stored() == []


@EACH_SOURCE
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "killed"])
def test_an_interrupted_fetch_leaves_nothing_that_counts(fetcher, call, how):
    fetcher.mirror.gate.clear()
    process = fetcher.start(call)
    assert fetcher.mirror.is_stalled.wait(60)
    os.killpg(process.pid, how)
    process.communicate(timeout=60)
    assert [name.partition("-")[0] for name in fetcher.stored()] == ([] if how == signal.SIGINT else ["unfinished"])
    fetcher.mirror.gate.set()
    fetcher.fetch(call)
    assert fetcher.stored() in (["curand-12.9"], ["nccl-12"], ["nvjpeg-11.7"])


def test_two_fetches_at_once_download_once(fetcher):
    fetcher.mirror.gate.clear()
    first = fetcher.start(FROM_CONDA)
    assert fetcher.mirror.is_stalled.wait(60)
    second = fetcher.start(FROM_CONDA)
    assert "waiting for another" in second.stdout.readline()
    fetcher.mirror.gate.set()
    assert all("curand-12.9" in process.communicate(timeout=60)[0] for process in (first, second))
    assert (first.returncode, second.returncode, len(fetcher.mirror.downloads())) == (0, 0, 1)


@pytest.mark.parametrize("call", [FROM_CONDA, FROM_ARCHIVES], ids=["conda", "archives"])
def test_a_slow_download_shows_its_progress(fetcher, call):
    fetcher.mirror.archive("libnvjpeg", "11.9", {"include/nvjpeg.h": os.urandom(200_000).hex()}, release="11.7.1")
    fetcher.mirror.gate.clear()
    before = "from nvccfix._toolchain.fetch import downloader; downloader._SECONDS_BETWEEN_LINES = 0"
    process = fetcher.start(call, before=before)
    assert any(" kB of " in line for line in process.stdout)
    fetcher.mirror.gate.set()
    process.communicate(timeout=60)


def test_too_little_room_is_seen_beforehand(fetcher):
    before = "import shutil, types; shutil.disk_usage = lambda _: types.SimpleNamespace(free=30_000_000)"
    assert "has 30 MB free. Try: nvccfix toolchains prune" in fetcher.fetch(FROM_CONDA, status=1, before=before)
    assert fetcher.mirror.requests == []


@EACH_SOURCE
def test_a_disk_that_fills_on_the_way(fetcher, call, tmp_path):
    """Writing the package's one header fails, as on a full disk."""
    source = tmp_path / "full.c"
    source.write_text(
        "#define _GNU_SOURCE\n#include <errno.h>\n#include <string.h>\n#include <unistd.h>\n#include <sys/syscall.h>\n"
        "ssize_t write(int file, const void *bytes, size_t count) {\n"
        '  if (memmem(bytes, count, "too much", 8)) return errno = ENOSPC, -1;\n'
        "  return syscall(SYS_write, file, bytes, count);\n}\n"
    )
    subprocess.run(["gcc", "-shared", "-fPIC", source, "-o", tmp_path / "full.so"], check=True)
    fetcher.mirror.conda("libcurand-dev", "10.4", {"include/curand.h": "too much"})
    fetcher.mirror.wheel("nvidia-nccl-cu12", "3.0", {"nvidia/nccl/include/nccl.h": "too much"})
    fetcher.mirror.archive("libnvjpeg", "11.10", {"include/nvjpeg.h": "too much"}, release="11.7.1")
    fetcher.variables["LD_PRELOAD"] = str(tmp_path / "full.so")
    assert "the disk is full; nothing was kept" in fetcher.fetch(call, status=1)
    assert fetcher.stored() == []


@pytest.mark.parametrize("record", ["{", '{"format": 1}', "[]"])
def test_a_damaged_entry_is_fetched_again(fetcher, record):
    (fetcher.store / "curand-12.9").mkdir(parents=True)
    fetcher.store.parent.chmod(0o700)
    (fetcher.store / "curand-12.9/fetched.json").write_text(record)
    fetcher.fetch(FROM_CONDA)
    assert json.loads((fetcher.store / "curand-12.9/fetched.json").read_text())["packages"] == ["libcurand-dev 10.3"]


def test_condas_proxy_is_used(fetcher, dead_url):
    fetcher.variables["CONDA_CHANNEL_ALIAS"] = dead_url
    (fetcher.home / ".condarc").write_text(f"proxy_servers:\r\n  http: {fetcher.mirror.url}\r\n", "utf-16")
    fetcher.fetch(FROM_CONDA)
    assert all(path.startswith(dead_url) for path in fetcher.mirror.requests)


@pytest.mark.large
def test_a_private_certificate_is_trusted_only_when_named(project):
    openssl = f"{need('openssl', '`apt install openssl`')} req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    project.succeeds(f"{openssl} -subj /CN=ca -keyout ca.key -out ca.pem -addext keyUsage=keyCertSign")
    extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    project.succeeds(f"{openssl} -subj /CN=mirror -CA ca.pem -CAkey ca.key -keyout key -out pem {extensions}")
    fetcher = Fetcher(project.folder, Mirror(certificate=("pem", "key")))
    try:
        assert fetcher.fetch(FROM_CONDA, status=1).count("certificate is not trusted") == 3
        project.write(".condarc", f"ssl_verify: {project / 'ca.pem'}")
        fetcher.variables["PIP_CERT"] = str(project / "ca.pem")
        fetcher.fetch(FROM_WHEELS, FROM_ARCHIVES)
        del fetcher.variables["PIP_CERT"]
        fetcher.fetch(FROM_CONDA)
        shutil.rmtree(fetcher.store)
        project.write(".condarc", "ssl_verify: false")
        fetcher.fetch(FROM_CONDA)
    finally:
        fetcher.mirror.close()


@pytest.mark.parametrize(
    ("condarc", "channel"),
    [
        ("", "conda-forge"),
        ("channels: [defaults, 'file:///m/main']", "conda-forge"),
        ("channel_alias: file:///m/", "file:///m/conda-forge"),
        ("channel_alias: file:///a\ncustom_channels: {conda-forge: 'file:///m'}", "file:///m/conda-forge"),
        ("channels: ['file:///m/conda-forge-remote/']", "file:///m/conda-forge-remote/"),
        ("mirrored_channels: {conda-forge: ['file:///$MIRROR']}", "file:///m"),
    ],
)
def test_the_mirror_in_a_condarc(project, monkeypatch, condarc, channel):
    variables = {"HOME": str(project.folder), "MIRROR": "m"}
    monkeypatch.setattr(os, "environ", variables)
    project.write(".condarc", condarc)
    assert read_conda_settings().channel == channel


@pytest.mark.parametrize(
    ("condarc", "message"),
    [("a: [", "cannot be read as YAML"), ("proxy_servers: [a]", "wrong form"), ("offline: true", "work offline")],
)
def test_a_condarc_that_rules_conda_forge_out(fetcher, condarc, message):
    (fetcher.home / ".condarc").write_text(condarc)
    assert message in fetcher.fetch("fetch_toolkit((12, 9), True)", status=1)
    assert not any("conda" in path for path in fetcher.mirror.requests)


@pytest.mark.parametrize(
    ("version", "gpus", "driver", "gcc", "best"),
    [
        ((), [], None, 12, (12, 9)),
        ((), [], None, 15, (13, 5)),
        ((), [61], (13, 0), 15, (12, 9)),
        ((), [86], (12, 4), 12, (12, 4)),
        ((), [110], (13, 1), 12, (13, 1)),
        ((13,), [86], (12, 4), 12, (13, 5)),
        ((12, 6), [120], (13, 0), 12, (12, 6)),
    ],
)
def test_the_toolkit_fits_the_machine(monkeypatch, version, gpus, driver, gcc, best):
    monkeypatch.setattr(toolkits, "local_gpus", lambda: gpus)
    monkeypatch.setattr(toolkits, "local_driver", lambda: Driver(cuda=driver))
    monkeypatch.setattr(toolkits, "system_compiler", lambda: ("g++", gcc))
    assert toolkits.fitting_releases(version)[0] == best


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("fetch_toolkit((11, 3), True)", "no source for the CUDA 11.3 toolkit on this system. Try: NVIDIA's installer"),
        ("fetch_components(['tensorrt'], (13, 0), True)", "Try: NVIDIA's own download of TensorRT"),
        ("fetch_components(['nvgraph'], (13, 0), True)", "CUDA 13.0 has no nvGRAPH"),
    ],
)
def test_what_has_no_source_is_refused_at_once(fetcher, call, message):
    assert message in fetcher.fetch(call, status=1)
    assert fetcher.mirror.requests == []


def test_windows_gets_no_wheel_that_lacks_an_import_library(monkeypatch):
    monkeypatch.setattr(libraries, "WINDOWS", True)
    orders = [libraries.library_order(libraries.COMPONENTS[name], (13, 0)) for name in ("cublas", "nvtx", "nccl")]
    assert [[source for source, _ in order.steps] for order in orders] == [
        ["conda", "archives"],
        ["wheels", "conda", "archives"],
        [],
    ]


def test_ctrl_c_under_run_ends_the_download_quietly(fetcher):
    fetcher.mirror.conda("cuda-version", "12.1")
    for name in ("cuda-nvcc-impl", "cuda-cudart-dev", "cuda-driver-dev"):
        fetcher.mirror.conda(name, "12.1", {f"bin/{name}": ""})
    fetcher.mirror.gate.clear()
    command = [NVCCFIX, "run", "--fetch", "--cuda", "12.1", "--", "true"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    process = subprocess.Popen(command, cwd=fetcher.home, env=fetcher.variables, start_new_session=True, **streams)
    assert fetcher.mirror.is_stalled.wait(60)
    os.killpg(process.pid, signal.SIGINT)
    said = process.communicate(timeout=60)[0]
    assert process.returncode in (130, -signal.SIGINT), said
    assert "Traceback" not in said
    assert fetcher.stored() == []


def test_static_libraries_come_from_the_nearest_release_that_has_them(fetcher):
    for minor in (4, 6, 9):
        fetcher.mirror.conda("cuda-version", f"12.{minor}")
        files = {"targets/x/lib/libcurand_static.a": "archive"}
        fetcher.mirror.conda("libcurand-static", f"10.{minor}", files, [f"cuda-version 12.{minor}.*"])
    fetcher.fetch("fetch_static_libraries('curand', (12, 8), True)", "fetch_static_libraries('curand', (12, 8), False)")
    assert fetcher.stored() == ["curand-static-12.6"]
    assert (fetcher.store / "curand-static-12.6/targets/x/lib/libcurand_static.a").read_text() == "archive"
