"""Whatever is done to a file, the answer is a record or a clear refusal."""

import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nvccfix._base import limits
from nvccfix._binaries import wheel
from nvccfix._binaries.formats import read_symbols
from nvccfix._binaries.reader import DamagedBinary
from nvccfix._checks.destination import Destination
from nvccfix._checks.inspection import inspect_files
from nvccfix._toolchain.device_code import device_code_in

NAMES = ("k.o", "k.obj", "k.fatbin", "libk.a", "libk.so", "k.dll", "app", "app.exe", "k-1-py3-none-any.whl")
VALUES = st.sampled_from([b"\0", b"\xff", b"\0" * 8, b"\xff" * 4, b"\xff" * 8, b"\xff\xff\xff\x7f"]) | st.binary(
    min_size=1, max_size=4
)


def inspected(path):
    return inspect_files([str(path)], Destination(gpus=("86",), gpus_are_asked=True))


def places(content):
    """Mostly in the headers and tables, which lie at both ends and round the GPU code."""
    code = max(content.find(b"\x50\xed\x55\xba"), 0)
    ranges = ((0, 128), (0, 2048), (code, code + 96), (len(content) - 3072, len(content)), (0, len(content)))
    return st.one_of(st.integers(max(low, 0), min(high, len(content)) - 1) for low, high in ranges)


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=60)
@given(data=st.data())
def test_changed_bytes(samples, tmp_path, name, data):
    content = bytearray((samples / name).read_bytes())
    for place, value in data.draw(st.lists(st.tuples(places(content), VALUES), min_size=1, max_size=6)):
        content[place : place + len(value)] = value
    (tmp_path / name).write_bytes(content)
    inspection = inspected(tmp_path / name)
    assert len(inspection.files) + len(inspection.unreadable) == 1 or name.endswith(".whl")
    if inspection.files and inspection.files[0].kind in ("program", "library") and not name.endswith(".whl"):
        with suppress(DamagedBinary):  # a DLL is loaded only on Windows, so nothing above has read its symbols
            read_symbols(str(tmp_path / name))
    assert isinstance(device_code_in(str(tmp_path / name)), list)


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=25)
@given(data=st.data())
def test_a_cut_file_is_refused(samples, tmp_path, name, data):
    content = (samples / name).read_bytes()
    (tmp_path / name).write_bytes(content[: data.draw(places(content[:-1]))])
    inspection = inspected(tmp_path / name)
    # An archive that ends between two members is a sound, smaller one.
    assert inspection.unreadable or (name == "libk.a" and not inspection.files[0].sass)
    assert not inspection.unreadable or (inspection.files, inspection.findings) == ((), ())


def test_a_wheel_past_the_limit_is_refused_before_it_is_unpacked(samples, monkeypatch):
    monkeypatch.setattr(wheel, "WHEEL_BYTES", 1000)
    monkeypatch.setattr(zipfile.ZipFile, "extract", None)
    assert "more than the limit" in str(inspected(samples / NAMES[-1]).unreadable[0])


def test_a_table_past_the_limit(project, samples):
    content = bytearray((samples / "libk.so").read_bytes())
    names = int.from_bytes(content[40:48], "little") + 64 * int.from_bytes(content[62:64], "little")
    content[names + 32 : names + 40] = (limits.BINARY_TABLE_BYTES + 1).to_bytes(8, "little")
    with open(project.write("libk.so", bytes(content)), "r+b") as file:
        file.truncate(2 * limits.BINARY_TABLE_BYTES)
    assert "limit of 256 MiB" in str(inspected("libk.so").unreadable[0])


def test_a_wheels_members_stay_in_the_temporary_folder(project, samples):
    with zipfile.ZipFile("odd-1-py3-none-any.whl", "w") as odd:
        odd.writestr(f"../../../..{project.folder}/escaped.so", (samples / "libk.so").read_bytes())
    assert inspected("odd-1-py3-none-any.whl").files[0].sass == ("80", "90a")
    assert not (project / "escaped.so").exists()
