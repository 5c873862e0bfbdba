"""Linux, and what can be told of Windows from a path alone. tests/windows has the rest."""

import os
import shutil

import pytest

from tests.support import NVCCFIX, announced, assert_untouched, plan, repaired

TOOLSET = r"C:\VS\VC\Tools\MSVC\14.39.33519\bin"
VS2015 = r"C:\Microsoft Visual Studio 14.0\VC\bin"
PROOF = "#if __GNUC__ > 15\n#error too new\n#endif\n__global__ void kernel() {}\n"


def too_new(project, name):
    """gcc 99 does not exist, so a script reports that version."""
    body = f'[ "$1" = -dumpversion ] && echo 99 && exit\nexec {shutil.which("g++")} -U__GNUC__ -D__GNUC__=99 "$@"'
    return project.script(f"bin/{name}", body)


def path_with_only(project, *programs):
    (project / "bin").mkdir(exist_ok=True)
    for name in ("as", "ld", "sh", "rm", *programs):
        (project / "bin" / name).symlink_to(shutil.which(name))
    return project / "bin"


def test_default_gcc_past_the_gate(project, each_nvcc):
    project.write("k.cu", PROOF)
    too_new(project, "gcc")
    too_new(project, "g++-99")
    path = f"{project / 'bin'}:{os.environ['PATH']}"
    done = project.is_rescued([each_nvcc, "-c", "k.cu"], "unsupported GNU version", PATH=path)
    assert done.stderr.count("nvccfix: host-compiler: gcc is past the toolkit's version gate; using /") == 1


@pytest.mark.parametrize("how", ["-ccbin g++-4.9", "-ccbin /no/such/folder", "-ccbin old -ccbin gcc-6", ""])
def test_missing_compiler(project, each_nvcc, how):
    done = project.is_rescued(f"{each_nvcc} {how} -E k.cu", "host compiler properties", NVCC_CCBIN="")
    assert "redefinition" not in done.stderr


def test_gcc_without_a_cxx_front_end(project, each_nvcc):
    refusal = "gcc: fatal error: cannot execute 'cc1plus': execvp: No such file or directory"
    compiler = project.script("gcc-7", f'case "$*" in *c++*) echo "{refusal}" >&2; exit 1;; esac\nexec gcc "$@"')
    project.is_rescued([each_nvcc, "-ccbin", compiler, "-E", "k.cu"], "cc1plus")


@pytest.mark.parametrize("until_then", ["exit 127", 'exec g++ -U__GNUC__ -D__GNUC__=99 "$@"'])
def test_a_compiler_that_failed_is_used_once_its_module_is_loaded(project, until_then):
    compiler = project.script("site/g++", f'[ -n "$LOADED" ] || {until_then}\nexec g++ "$@"')
    line = [NVCCFIX, "nvcc", "-ccbin", compiler, "-E", "k.cu"]
    assert "using /" in project.succeeds(line).stderr
    assert project.succeeds(line, LOADED=1).stderr == ""


def test_a_compiler_that_failed_is_used_once_its_files_are_back(project):
    compiler = project.script("site/g++", f'exec {project / "mount/g++"} "$@"')
    line = [NVCCFIX, "nvcc", "-ccbin", compiler, "-E", "k.cu"]
    assert "using /" in project.succeeds(line).stderr
    project.script("mount/g++", 'exec g++ "$@"')
    assert project.succeeds(line).stderr == ""


@pytest.mark.large
def test_a_candidate_that_failed_is_tried_again(project):
    compiler = project.script("bin/g++-15", f'[ -n "$LOADED" ] || exit 127\nexec {shutil.which("g++")} "$@"')
    line, path = [NVCCFIX, shutil.which("nvcc"), "-E", "k.cu"], path_with_only(project)
    project.fails(line, "no installed compiler works", PATH=path)
    assert f"using {compiler}" in project.succeeds(line, PATH=path, LOADED=1).stderr


@pytest.mark.large
def test_debians_gcc_script_finds_no_compiler(project):
    """Under CUDA 11.8 that message is all there is: nvcc adds none of its own."""
    project.script("bin/gcc", "echo 'ERROR: No supported gcc/g++ host compiler found.' >&2; exit 1")
    quiet = f'{shutil.which("nvcc")} "$@" 2>"$0.err"; status=$?; grep -v "nvcc fatal" "$0.err" >&2; exit $status'
    nvcc = project.script("old/nvcc", quiet)
    project.write("old/nvcc.profile", "")
    project.is_rescued([nvcc, "-E", "k.cu"], "No supported gcc", PATH=f"{project / 'bin'}:{os.environ['PATH']}")


def test_a_candidate_that_fails_the_test_compile_is_passed_over(project):
    broken = project.script("bin/g++-15", 'case "$*" in -dumpversion) echo 15;; *) exit 1;; esac')
    done = project.succeeds(f"{NVCCFIX} nvcc -ccbin gcc-6 -E k.cu", PATH=f"{broken.parent}:{os.environ['PATH']}")
    assert "using /" in done.stderr
    assert str(broken) not in done.stderr


@pytest.mark.large
def test_condas_compiler_is_found(project):
    compiler = project.script(f"env/bin/{os.uname().machine}-conda-linux-gnu-g++", f'exec {shutil.which("g++")} "$@"')
    line = [NVCCFIX, shutil.which("nvcc"), "-E", "k.cu"]
    assert str(compiler) in project.succeeds(line, PATH=path_with_only(project), CONDA_PREFIX=project / "env").stderr


def test_with_none_it_names_the_package_or_lifts_the_gate(project):
    too_new(project, "gcc")
    line, path = [shutil.which("nvcc"), "-E", "k.cu"], path_with_only(project)
    project.fails([NVCCFIX, *line], "apt install g++-15", PATH=path)
    assert "lifted the gate" in project.succeeds([NVCCFIX, "--allow-unsupported", *line], PATH=path).stderr


@pytest.mark.parametrize("name", ["mpicxx", "aarch64-linux-gnu-g++", "absent/riscv64-unknown-linux-gnu-g++-13"])
def test_cross_compilers_and_mpi_wrappers_are_never_replaced(project, name):
    compiler = project / name if name.startswith("absent") else too_new(project, name)
    made = plan(["nvcc", "-ccbin", compiler, "-c", "k.cu"])
    assert made.argv == made.original
    assert "does not replace" in announced(made)


def test_what_the_gate_does_not_stop_is_untouched(project):
    compiler = too_new(project, "g++-99")
    for arguments in ("k.o -o k", "-c host.cpp", "-c k.cu -allow-unsupported-compiler"):
        assert_untouched(f"nvcc -ccbin {compiler} {arguments}")
    assert_untouched("nvcc -ccbin g++ -c k.cu")


def test_the_setting_replaces_every_other_choice(project):
    spy = project.script("spy", 'echo spy ran >&2; exec g++ "$@"')
    done = project.succeeds(
        [NVCCFIX, "--ccbin", spy, "nvcc", "-ccbin=g++", "-E", "k.cu"], NVCC_APPEND_FLAGS="-ccbin gcc"
    )
    assert "spy ran" in done.stderr
    assert "redefinition" not in done.stderr
    assert repaired("nvcc --compiler-bindir=gcc -c k.cu", ccbin="g++") == ["--compiler-bindir=g++", "-c", "k.cu"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (rf"{TOOLSET}\HostX86\x64\cl.exe", rf"{TOOLSET}\Hostx64\x64\cl.exe"),
        (rf"{TOOLSET}\Hostx64\x86", rf"{TOOLSET}\Hostx64\x64"),
        (
            "C:/VS/VC/Tools/MSVC/14.16.27023/bin/HostX86/x86/CL.EXE",
            "C:/VS/VC/Tools/MSVC/14.16.27023/bin/Hostx64/x64/cl.exe",
        ),
        (rf"{VS2015}\cl.exe", rf"{VS2015}\amd64\cl.exe"),
        (rf"{VS2015}\x86_amd64", rf"{VS2015}\amd64"),
    ],
)
def test_an_x86_cl_becomes_its_toolsets_x64_one(before, after):
    made = plan(["nvcc.exe", "-ccbin", before, "-c", "k.cu"], windows=True)
    assert made.argv[1:] == ["-ccbin", after, "-c", "k.cu"]
    assert "could not confirm" in made.findings[0].message


@pytest.mark.parametrize(
    "ccbin", [rf"{TOOLSET}\Hostx64\x64\cl.exe", rf"{TOOLSET}\HostX86\arm64\cl.exe", r"C:\x86\clang-cl.exe", "cl.exe"]
)
def test_other_windows_compilers_stay(ccbin):
    assert_untouched(["nvcc.exe", "-ccbin", ccbin, "-c", "k.cu"], windows=True)
