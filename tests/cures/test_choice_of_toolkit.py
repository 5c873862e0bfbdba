"""Which toolkit the code, PyTorch, the GPUs, the driver and the host compiler lead to. Nothing is compiled."""

import platform
from types import SimpleNamespace

import pytest

from nvccfix._cures._gpus import chosen
from nvccfix._providers import host_compiler, release
from nvccfix._providers.conditions import Unmet
from nvccfix._recipe.needs import Architectures, Imitation, OldBehaviour, ServedGpus, Toolkit
from nvccfix._recipe.plain import as_plain, from_plain
from nvccfix._recipe.recipe import Recipe
from nvccfix._rules.registry import IN_STEP_VARIABLE, MACHINE_CODE_VARIABLE
from nvccfix._toolchain.fetch.errors import FetchError
from tests.cures.choices import Choices, show_gpu

OWN = (13, 0)
SERVED = ServedGpus(OWN)
TEXTURES = OldBehaviour(("properties", "textures"), ("textures",), instead_of=OWN)
WARPS = OldBehaviour(("warps",), ("warps",), instead_of=OWN)
BOTH = OldBehaviour(("textures", "warps"), ("textures", "warps"), instead_of=OWN)


@pytest.fixture
def machine(project, monkeypatch):
    return Choices(project, monkeypatch)


@pytest.mark.parametrize(
    ("gpu", "driver", "arch", "expected"),
    [
        ("8.6", "13.0", "", (13, 0)),
        ("8.6", "12.2", "", (12, 9)),
        ("8.6", "11.4", "", (11, 8)),
        ("6.1", "13.0", "", (12, 9)),
        ("3.5", "11.4", "", (11, 8)),
        ("8.6", "13.0", "70", (12, 9)),
        ("8.6", "12.2", "86,90", (12, 9)),
        ("6.1", "12.2", "90", (13, 0)),
    ],
)
def test_the_toolkit_serves_the_gpu_and_the_driver(machine, gpu, driver, arch, expected):
    machine.install("13.0", "12.9", "11.8")
    show_gpu(machine, gpu, driver)
    cuda, conditions = machine.meet(SERVED, arch=arch)
    assert cuda == expected
    assert bool(conditions.marks) == (expected != OWN)


def test_a_toolkit_that_another_cure_asks_for_serves_them_too(machine):
    machine.install("12.4", "13.0", "12.9")
    show_gpu(machine, "8.6", "12.2")
    cuda, conditions = machine.meet(Toolkit(oldest=(12, 8), instead_of=(12, 4)))
    assert cuda == (12, 9)
    assert MACHINE_CODE_VARIABLE in conditions.environment.variables


def test_code_that_needs_more_than_the_driver_has_is_built_with_a_warning(machine):
    machine.install("12.4", "13.0")
    show_gpu(machine, "8.6", "12.2")
    need = Toolkit(oldest=(13, 0), instead_of=(12, 4), why="the code is new")
    cuda, conditions = machine.meet(SERVED, need)
    assert cuda == (13, 0)
    assert "will NOT run here, since this machine's driver is for CUDA 12.2" in conditions.report.line(need)


@pytest.mark.parametrize(
    ("need", "settings", "reason"),
    [
        (SERVED, {"cuda": "13"}, "sm_70, which takes CUDA 12.9 or earlier, but --cuda asks for 13"),
        (SERVED, {"nvcc": "/opt/nvcc"}, "but --nvcc names /opt/nvcc"),
        (ServedGpus(OWN, pytorch=True), {}, "but this PyTorch was built for CUDA 13.0"),
        (
            Toolkit(oldest=OWN, why="it is new"),
            {},
            "it is new, which takes CUDA 13.0 or later, but --arch asks for sm_70",
        ),
    ],
)
def test_a_gpu_that_cannot_be_served_is_named(machine, need, settings, reason):
    machine.install("13.0", "12.9")
    machine.pytorch("13.0")
    with pytest.raises(Unmet, match=reason) as raised:
        machine.meet(need, arch="70", **settings)
    assert raised.value.need == need


def test_of_two_that_fit_the_one_with_a_compiler_is_taken(machine, monkeypatch):
    machine.install("13.0", "12.1", "12.9")
    machine.pytorch("12.1")
    need = Toolkit(instead_of=OWN, pytorch=True)
    assert machine.meet(need)[0] == (12, 1)
    monkeypatch.setattr(host_compiler, "major_version", lambda compiler: 14)
    assert machine.meet(need)[0] == (12, 9)


@pytest.mark.parametrize(
    ("need", "gpu", "driver", "first"),
    [
        (SERVED, "8.6", "12.2", (12, 2)),
        (SERVED, "12.0", "12.8", (12, 8)),
        (Toolkit(oldest=(13, 1), near=OWN), "8.6", "13.2", (13, 2)),
        (TEXTURES, "8.6", "13.0", (11, 8)),
    ],
)
def test_which_release_is_fetched(machine, monkeypatch, need, gpu, driver, first):
    def fetch(version, allowed, pins, releases):
        asked.append(releases[0])
        return SimpleNamespace(program=machine.build().nvcc)

    asked = []
    monkeypatch.setattr(release, "fetch_toolkit", fetch)
    machine.install("13.0")
    show_gpu(machine, gpu, driver)
    machine.meet(need, fetch="1")
    assert asked == [first]


def test_needs_that_exclude_each_other_do_not_take_turns(machine):
    machine.install("13.0", "11.8")
    old, new = Toolkit(newest=(11, 8), why="it is old"), Toolkit(oldest=(12, 0), why="it is new")
    assert machine.meet(old, new)[0] == (13, 0)
    with pytest.raises(Unmet, match=r"takes CUDA 12\.0 or later and another CUDA 11\.8 or earlier"):
        machine.meet(old, new, old)


@pytest.mark.parametrize(
    ("needs", "installed", "settings", "expected", "imitated"),
    [
        ([TEXTURES], "12.9 11.8", {}, (11, 8), ""),
        ([TEXTURES], "12.9 11.8", {"arch": "90"}, (11, 8), ""),
        ([TEXTURES], "12.9", {}, OWN, "nvccfix run --fetch -- make"),
        ([TEXTURES], "11.8", {"arch": "120"}, OWN, "sm_120 came later"),
        ([TEXTURES], "11.8", {"cuda": "13"}, OWN, "--cuda asks for 13"),
        ([TEXTURES, Toolkit(oldest=(12, 0), why="it is new")], "11.8", {}, OWN, "it is new"),
        ([TEXTURES, Toolkit(newest=(11, 8), instead_of=OWN)], "11.8", {"arch": "120"}, (11, 8), ""),
        ([TEXTURES, Imitation()], "11.8", {}, OWN, "the build fails with"),
        ([WARPS], "12.9 11.8", {"arch": "120"}, (12, 9), ""),
        ([BOTH], "12.9 11.8", {}, (11, 8), ""),
        ([BOTH], "12.9 11.8", {"arch": "120"}, (12, 9), "texture references are imitated"),
    ],
)
def test_old_code_gets_the_real_thing_where_it_can(machine, needs, installed, settings, expected, imitated):
    machine.install("13.0", *installed.split())
    cuda, conditions = machine.meet(*from_plain(as_plain(Recipe((*needs,)))), **settings)
    assert cuda == expected
    assert imitated in " ".join(conditions.report.notes)
    assert bool(conditions.enabled) == bool(conditions.report.notes) == bool(imitated)
    assert (IN_STEP_VARIABLE in conditions.environment.variables) == ("warps" in needs[0].real)


def test_pytorch_keeps_its_own_major_release(machine):
    machine.install("13.0", "11.8")
    machine.pytorch("13.0")
    cuda, conditions = machine.meet(OldBehaviour(("textures",), ("textures",), instead_of=OWN, pytorch=True))
    assert (cuda, conditions.enabled) == (OWN, {"removed-cuda-api"})


def test_an_old_toolkit_with_no_compiler_is_passed_over(machine):
    machine.install("13.0", "11.8")
    nvcc = machine.folder / "cuda-11.8/bin/nvcc"
    nvcc.write_text(nvcc.read_text().replace("; :", "&& exit; echo unsupported GNU version; exit 1"))
    cuda, conditions = machine.meet(TEXTURES)
    assert cuda == OWN
    assert "no installed compiler works with CUDA 11.8" in conditions.report.notes[0]


def test_a_download_that_fails_leaves_the_headers_and_is_tried_once(machine, monkeypatch):
    def fetch(*arguments):
        tries.append(arguments)
        raise FetchError("the server is down")

    tries = []
    monkeypatch.setattr(release, "fetch_toolkit", fetch)
    machine.install("13.0")
    for _ in range(2):
        assert "the server is down" in machine.meet(TEXTURES, fetch="1")[1].report.notes[0]
    assert len(tries) == 1


def test_what_cannot_be_imitated_is_unmet_without_its_toolkit(machine):
    machine.install("13.0")
    with pytest.raises(Unmet, match=r"takes CUDA 12\.9 or earlier; .*--fetch"):
        machine.meet(OldBehaviour(("warps",), ("warps",), cannot_be_imitated=True, instead_of=OWN))


@pytest.mark.parametrize(("processor", "expected"), [("x86_64", "75 80 90"), ("aarch64", "75 80 87 90")])
def test_the_usual_list_has_jetson_orin_where_the_program_could_run_on_one(machine, monkeypatch, processor, expected):
    machine.install("13.0")
    monkeypatch.setattr(platform, "machine", lambda: processor)
    assert chosen(Architectures(cmake=True), machine.build()) == expected.split()
