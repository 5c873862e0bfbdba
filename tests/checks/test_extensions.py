"""Extensions, packages and wheels. Each verdict is compared with a real import."""

import shutil
import zipfile

import pytest

from nvccfix._checks.loader import search
from nvccfix._checks.packages import find_package
from nvccfix._toolchain.torch_builds import fitting_build
from tests.checks.support import build, command_of, extension, gpu_code, look, rules
from tools import toolbox

SIZE, GONE = "_ZN3c104sizeEv", "_ZN3c104cuda9SetDeviceEi"
ORIGIN = "-Wl,-rpath,$ORIGIN"


def test_python_and_pytorch_have_loaded_what_an_extension_needs(project, env):
    c10 = env.add_torch()
    path = extension(project, "ops.so", uses=f"{SIZE} cudaFree", options=c10)  # it gets the runtime without naming it
    assert not env.failure("import torch, ops")
    inspection = look(path, python=env.python)
    assert (inspection.findings, inspection.files[0].loads) == ((), True)
    assert rules(look(path)) == []  # with no Python, nothing is known


def test_another_pytorch(project, env):
    env.add_torch()
    extension(
        project,
        env.site / "ops/_C.so",
        uses=f"{SIZE} {GONE}",
        options=build(project, "old/libc10.so", f"{SIZE} {GONE}"),
    )
    env.record("ops", requires=["torch==2.6.0"])
    assert GONE in env.failure("import torch, ops._C")
    (finding,) = env.look("ops").findings
    assert (finding.rule, finding.symbols, finding.package) == ("torch-abi", (GONE,), "ops")
    assert (
        "`c10::cuda::SetDevice(int)`, which PyTorch 2.9.0 does not have: it was built for torch==2.6.0"
        in finding.message
    )
    assert command_of(finding) == f"{env.python} -m pip install --upgrade ops torch==1.0"


def test_the_other_string_abi(project, env):
    new, old = "_ZN3c104failERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE", "_ZN3c104failERKSs"
    path = extension(project, "ops.so", uses=old, options=env.add_torch(new))
    assert "_GLIBCXX_USE_CXX11_ABI=0 where this one has 1" in look(path, python=env.python).faults[0].message


def test_a_pytorch_without_cuda_and_none_at_all(project, env):
    path = extension(project, "ops.so", options=build(project, "x/y/libc10_cuda.so"))
    assert "from PyTorch, which" in look(path, python=env.python).faults[0].message
    env.add_torch(cuda=None)
    (finding,) = look(path, python=env.python, arch="61").findings
    assert (finding.rule, command_of(finding).split("/")[-1]) == ("built-without-cuda", "cu126")


@pytest.mark.parametrize(
    ("symbol", "cause"),
    [
        ("_Z6launchN2at6TensorE", "a source or a library is missing"),
        ("cublasCreate_v2", "not linked with cuBLAS"),
        ("THPVariable_Wrap", "not linked with libtorch_python.so"),
        ("_PyObject_FromTheFuture", "another Python"),
        ("__cudaRegisterLinkedBinary_1_k_cu", "a device link"),
    ],
)
def test_symbols_that_nothing_defines(project, env, symbol, cause):
    path = extension(project, "ops.so", uses=symbol, options=env.add_torch())
    assert symbol in env.failure("import torch, ops")
    (finding,) = look(path, python=env.python).findings
    assert (finding.rule, finding.is_note, cause in finding.message) == ("undefined-symbol", False, True)


def test_a_library_in_the_environments_wheels(project, env):
    runtime = env.add_runtime(19)
    extension(project, env.site / "ops/_C.so", uses="cudaFree", options=runtime)
    env.record("ops")
    (finding,) = env.look("ops").findings
    assert (bool(env.failure("import ops._C")), finding.right_copy) == (True, runtime)
    project.succeeds(["sh", "-c", f"{command_of(finding)} && {env.python} -c 'import ops._C'"])
    project.write(env.site / "ops/__init__.py", f"import ctypes\nctypes.CDLL({runtime!r})")
    env.record("ops")
    assert (env.failure("import ops._C"), env.look("ops").findings) == ("", ())


def test_a_package_that_imports_torch_has_its_runtime(project, env):
    env.add_torch()
    extension(
        project, env.site / "ops/_C.so", uses="cudaFree", options=str(env.site / "nvidia/cu13/lib/libcudart.so.13")
    )
    project.write(env.site / "ops/__init__.py", "import torch")
    env.record("ops")
    assert (env.failure("import ops._C"), env.look("ops").findings) == ("", ())


@pytest.mark.parametrize(
    ("name", "library", "wheel"),
    [
        ("ops", "libcufft.so.11", "nvidia-cufft-cu12"),
        ("ops-cuda11x", "libcusolver.so.11", "nvidia-cusolver-cu11"),
        ("ops", "libcublas.so.13", "'cuda-toolkit[cublas]==13.*'"),
        ("ops-cu12", "libcudnn.so.8", "'nvidia-cudnn-cu12==8.*'"),
    ],
)
def test_the_wheel_that_has_a_missing_library(project, env, monkeypatch, name, library, wheel):
    monkeypatch.setattr(search, "_cached_libraries", dict)  # this machine may have the real one
    extension(project, env.site / "ops/_C.so", options=build(project, f"x/{library}"))
    env.record(name, "ops")
    assert f"pip install {wheel} && export" in env.look("ops").faults[0].advice


@pytest.mark.parametrize(
    ("start", "options", "works"),
    [("", "", False), ("", ORIGIN, True), ("import ctypes; ctypes.CDLL(__path__[0] + '/libk.so')", "", True)],
)
def test_an_extension_and_its_own_library(project, env, start, options, works):
    extension(project, env.site / "ops/_C.so", options=f"{build(project, env.site / 'ops/libk.so')} {options}")
    project.write(env.site / "ops/__init__.py", start)
    env.record("ops")
    assert (not env.failure("import ops._C"), not env.look("ops").faults) == (works, works)


def test_symbols_from_a_library_that_the_package_shares(project, env):
    build(project, env.site / "ops/libk.so", "helper")
    extension(project, env.site / "ops/_C.so", uses="helper")
    project.write(
        env.site / "ops/__init__.py", "import ctypes; ctypes.CDLL(__path__[0] + '/libk.so', ctypes.RTLD_GLOBAL)"
    )
    env.record("ops")
    assert (env.failure("import ops._C"), env.look("ops").findings) == ("", ())


def test_a_package_needs_only_one_of_its_variants_and_none_of_its_plugins(project, env):
    for major in (18, 19):
        build(
            project,
            env.site / f"ops/libops_cuda{major}.so",
            options=build(project, f"x/libcudart.so.{major}"),
            source=gpu_code("sm_80"),
        )
    build(project, env.site / "ops/libops_video.so", options=build(project, "x/libvideo.so.58"))
    build(project, env.site / "ops/libhopper.so", source=gpu_code("sm_90"), options="-s")
    env.record("ops")
    assert "runtime-library" in rules(env.look("ops"))
    variables = {"LD_LIBRARY_PATH": project / "only19"}
    build(project, "only19/libcudart.so.19")
    (note,) = env.look("ops", arch="86,90", **variables).findings
    assert (note.is_note, "libops_cuda18.so, libops_video.so" in note.message) == (True, True)
    assert rules(env.look("ops", arch="75", **variables)) == ["no-kernel-image"]
    assert rules(env.look("ops/libops_video.so")) == ["runtime-library"]


def test_the_largest_file_of_a_package_without_gpu_code_may_be_a_plugin(project, env):
    extension(project, env.site / "ops/_C.so")
    extension(
        project, env.site / "ops/_video.so", options=build(project, "x/libvideo.so"), source="char a[99999] = {1};"
    )
    env.record("ops")
    assert (env.failure("import ops._C"), rules(env.look("ops"))) == ("", [])


@pytest.mark.parametrize(("name", "expected"), [("_C_cutlass_90a.so", []), ("_C.so", ["no-kernel-image"])])
def test_kernels_that_are_named_as_an_extra_for_one_gpu(project, env, name, expected):
    build(project, env.site / "ops" / name, source=gpu_code("sm_90a"))
    env.record("ops")
    assert rules(env.look("ops", arch="86")) == expected


def test_an_extension_for_another_python_is_not_judged(project, env):
    path = extension(project, "ops.cpython-37m-x86_64-linux-gnu.so", uses="PyOld")
    (note,) = look(path, python=env.python).findings
    assert (note.is_note, "not for this Python 3." in note.message) == (True, True)


def test_a_wheel_is_judged_as_if_it_were_installed(project, env):
    options = f"{build(project, 'x/libcudart.so.19')} {build(project, 'ops.libs/libk.so')}"
    extension(
        project, "ops/_C.so", options=f"{options} -Wl,-rpath,$ORIGIN/../ops.libs:$ORIGIN/../nvidia/cuda_runtime/lib"
    )

    def wheel(requires=""):
        with zipfile.ZipFile("ops-1-py3-none-any.whl", "w") as made:
            made.write("ops/_C.so", "ops-1.data/platlib/ops/_C.so")
            made.write("ops.libs/libk.so")
            made.writestr("ops-1.dist-info/METADATA", f"Name: ops\r\nVersion: 1\r\n{requires}")
        return look(made.filename, python=env.python)

    assert [each.file for each in wheel().faults] == ["ops-1-py3-none-any.whl/ops/_C.so"]
    assert [each.is_note for each in wheel("Requires-Dist: nvidia-cuda-runtime-cu19\r\n").findings] == [True]
    runtime = env.add_runtime(19)
    assert [each.path for each in wheel().files[0].needed[:2]] == [runtime, "ops-1-py3-none-any.whl/ops.libs/libk.so"]


def test_the_binaries_of_a_package(project, env):
    path, in_place = extension(project, env.site / "ops/_C.so"), extension(project, "my project/src/live/_C.so")
    extension(project, "my project/build/lib/live/_C.so")
    project.write(env.site / "ops/LICENSE", "text")
    env.record("My-Ops", "ops")
    env.record("live", origin={"url": (project / "my project").as_uri(), "dir_info": {"editable": True}})
    project.write(env.site / "live-1.0.dist-info/top_level.txt", "live\n")
    packages = (find_package(name, env.python) for name in ("my_ops", "ops", "live", "absent", ""))
    found = [package.binaries if package else None for package in packages]
    assert found == [[path], [path], [in_place], None, None]


@pytest.mark.parametrize(
    ("gpus", "driver", "installed", "expected"),
    [
        (["120"], (13, 0), "2.6.0+cu124", ((13, 0), "torch")),
        (["120"], (12, 8), "2.9.1+cu126", ((12, 8), "torch==2.9.1")),
        (["120"], (12, 8), "2.14.1", ((12, 8), "torch")),
        (["61"], (13, 0), "2.14.1+cu130", ((12, 6), "torch==2.14.1")),
        (["61", "120"], None, "2.14.1", None),
        (["86"], (11, 4), "2.14.1", ((11, 8), "torch")),
    ],
)
def test_the_pytorch_that_fits(gpus, driver, installed, expected):
    found = fitting_build(gpus, driver, installed)
    assert (found and (found[0].cuda, found[1])) == expected


@pytest.mark.large
def test_the_real_pytorch(project):
    python = str(toolbox.torch_python())
    binaries = find_package("torch", python).binaries
    assert rules(look(*binaries, python=python, arch="75,120", driver=(13, 0))) == []
    assert rules(look(*binaries, python=python, arch="70", driver=(12, 8))) == ["driver", "no-kernel-image"]
    for version, expected in (("0.29.1", []), ("0.21.0", ["torch-abi"])):
        toolbox.pip("download", "--no-deps", "--dest", version, f"torchvision=={version}")
        (wheel,) = (project / version).iterdir()
        shutil.unpack_archive(wheel, version + "/site", "zip")
        library = next(wheel.parent.glob("site/torchvision/_C*.so"))
        works = project.run([python, "-c", f"import torch; torch.ops.load_library({str(library)!r})"]).returncode == 0
        assert (rules(look(wheel, python=python)), works) == (expected, not expected)
