import json
import os
from pathlib import Path

import pytest

from nvccfix._faults.registry import FAULTS, load_fault
from nvccfix._toolchain.toolkit import InstalledToolkit
from tests.faults.support import explain
from tests.faults.wordings import NEAR_MISSES, WORDINGS
from tests.support import CORPUS, NVCCFIX, conda_nvcc

MESSAGES = [line.split("\t") for line in (CORPUS / "messages.tsv").read_text().splitlines()[1:]]
FIELD = [json.loads(line) for line in (CORPUS / "field.jsonl").read_text().splitlines()]
EXAMPLES = [(name, each.example) for name in FAULTS for each in load_fault(name).SIGNATURES if not each.needs_command]
SINGLE_INPUT = "nvcc fatal   : A single input file is required for a non-link phase when an outputfile is specified"
NVCC_EXE = "C:/Program Files/NVIDIA GPU Computing Toolkit/CUDA/v12.1/bin/nvcc.exe"
HOST_X86 = "C:/Program Files/Microsoft Visual Studio/2022/Community/VC/Tools/MSVC/14.44.35207/bin/HostX86/x64"


@pytest.mark.parametrize(("faults", "message"), MESSAGES)
def test_every_corpus_line_gets_its_fault_first(faults, message):
    assert explain(message)[0]["rule"] in faults.split("|")


@pytest.mark.parametrize("row", FIELD, ids=range(len(FIELD)))
def test_every_field_report_gets_one_of_its_names_first(row):
    assert next((cause["rule"] for cause in explain(row["log"])), "other") in row["faults"]


@pytest.mark.parametrize(("fault", "example"), EXAMPLES)
def test_every_documented_message_is_recognised(fault, example):
    assert (explain(example) or explain(f"{example}\nninja: error: stopped"))[0]["rule"] == fault


@pytest.mark.parametrize(("fault", "log"), [(fault, log) for fault, logs in WORDINGS.items() for log in logs])
def test_the_wordings_of_each_kind(fault, log):
    assert explain(log)[0]["rule"] == fault


@pytest.mark.parametrize("log", NEAR_MISSES)
def test_a_near_miss_is_not_named(log):
    assert explain(log) == []


def test_every_fault_has_a_signature():
    assert {name for name, _ in EXAMPLES} == set(FAULTS)


def test_the_fatal_error_comes_before_twenty_warnings():
    warning = "CMake Warning (dev) at gloo_generated_cuda.cu.obj.cmake:82 (set):\n  Invalid escape sequence \\i\n"
    command = f"{NVCC_EXE};-M;-ccbin;{HOST_X86}/cl.exe;-IC:/CUDA/v9.0\\include;cuda.cu\n"
    error = f"nvcc fatal   : Could not set up the environment for Microsoft Visual Studio using '{HOST_X86}/...'"
    first, second = explain(warning * 20 + command + error)
    assert (first["rule"], first["line"], first["fatal"], first["repairable"]) == ("host-compiler", 42, True, True)
    assert "Hostx64" in first["in_command"][0]
    assert (second["rule"], second["count"], second["fatal"]) == ("include-backslash", 20, False)


def test_c1002_wants_the_x64_hosted_compiler():
    (cause,) = explain("a.cpp(1): erreur irrécupérable C1002: espace du tas insuffisant lors de la deuxième passe")
    assert cause["rule"] == "host-compiler"
    assert "x64-hosted" in cause["advice"]


@pytest.mark.parametrize(
    ("log", "fault", "word"),
    [
        (f'FAILED: k.obj\n"{NVCC_EXE}" /utf-8 -c k.cu -o k.obj\n{SINGLE_INPUT}', "msvc-flag", "/utf-8"),
        (
            f"/usr/bin/nvcc -I/my libs -c k.cu -o k.o\n{SINGLE_INPUT}\nmake: *** [k.o] Error 1",
            "stray-argument",
            "'libs'",
        ),
        (f"{SINGLE_INPUT}\n/usr/bin/nvcc;-c;k.cu;-o;k.o;@flags.rsp", "options-file", "@flags.rsp"),
        (
            f"1>{SINGLE_INPUT}\n1>CUDA.targets(8,9): error MSB3721: "
            f'The command ""{NVCC_EXE}" /MP -c -o k.obj "k.cu"" exited with code 1.',
            "msvc-flag",
            "/MP",
        ),
        (
            "FAILED: k.o\nnvcc -Isdk\\include -c k.cu\nk.cu:1:10: fatal error: v.h: No such file or directory",
            "include-backslash",
            "sdk\\include",
        ),
    ],
)
def test_the_failed_command_names_the_word(log, fault, word):
    (cause,) = explain(log)
    assert cause["rule"] == fault
    assert word in cause["in_command"][0]


@pytest.mark.parametrize(
    ("log", "pairs"),
    [
        (
            f"{NVCC_EXE} -ccbin {HOST_X86}\n"
            "fatal error C1189: #error:  -- unsupported Microsoft Visual Studio version!",
            ["CUDA 12.1 works with MSVC 14.39", "MSVC 14.44 (Visual Studio 2022) needs CUDA 12.4"],
        ),
        (
            f"{NVCC_EXE} -c k.cu\nnvcc fatal : Unsupported gpu architecture 'compute_120'",
            ["needs CUDA 12.8 or later; this is 12.1"],
        ),
        ("/usr/local/cuda-12.1/include/crt/host_config.h: error: -- unsupported clang version!", ["clang 15"]),
        ("nvcc fatal : Unsupported gpu architecture 'compute_70'", ["CUDA 12.9 or earlier"]),
        (
            "The current installed version of g++ (13.2.0) is greater than the maximum required version by CUDA 12.1.",
            ["g++-12 or older"],
        ),
        (
            "RuntimeError: ('The detected CUDA version (%s) mismatches the version that was used to compile"
            "PyTorch (%s).', '12.9', '13.0')",
            ["Install CUDA 13.0, or the PyTorch that was built for CUDA 12.9"],
        ),
        ("#error -- unsupported GNU version! gcc versions later than 11 are not supported!", ["g++-11"]),
    ],
)
def test_versions_in_the_log_give_the_pair_that_works(log, pairs):
    advice = explain(log)[0]["advice"]
    assert all(pair in advice for pair in pairs), advice


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("Größe überschritten", "utf-8"),
        ("Größe überschritten", "utf-8-sig"),
        ("编译器的堆空间不足", "utf-16"),
        ("Größe überschritten", "cp1252"),
        ("Größe überschritten", "cp850"),
        ("компилятору не хватает памяти", "cp866"),
        ("编译器的堆空间不足", "gbk"),
        ("ヒープの領域を使い果たしました", "cp932"),
    ],
)
def test_logs_as_windows_and_ci_write_them(words, encoding):
    log = (
        f"2026-01-02T03:04:05.6789Z 1>build\r\n"
        f"2026-01-02T03:04:05.6789Z 12>k.cu : \x1b[31mfatal error \x1b[0mC1060: {words}\r\n"
    )
    (cause,) = explain(log.encode(encoding))
    assert (cause["rule"], cause["line"]) == ("out-of-memory", 2)
    assert cause["text"].startswith("k.cu : fatal error C1060: ")


def test_a_line_copied_from_a_web_page():
    assert explain(SINGLE_INPUT.replace(" ", "\xa0"))[0]["rule"] == "stray-argument"


def test_an_unknown_failure_shows_the_first_error(project):
    project.write(
        "log", 'nvcc -Werror all-warnings -c error.cu\nk.cu(3): error: identifier "x" is undefined\nerror: more\n'
    )
    assert project.fails(f"{NVCCFIX} explain log", 'line 2: k.cu(3): error: identifier "x"').returncode == 1


def test_an_unknown_cmake_error_shows_its_message(project):
    project.cmake_project('message(FATAL_ERROR "Fetch the submodules first")', languages="NONE")
    project.fails(f"{NVCCFIX} explain", "Fetch the submodules first", input=project.cmake_build().output)


@pytest.mark.parametrize("package", ["CUDAToolkit", "CUDA"])
def test_a_toolkit_that_cmake_cannot_find(project, each_cmake, package):
    nowhere = "set(CMAKE_FIND_ROOT_PATH /nowhere)\nset(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM ONLY)"
    for required, rules in (("REQUIRED", ["wrong-toolkit"]), ("", [])):
        project.cmake_project(f"{nowhere}\nfind_package({package} {required})", languages="CXX")
        log = project.cmake_build(cmake=each_cmake, build=f"build{required}").output
        assert [cause["rule"] for cause in explain(log)] == rules, log


def test_an_nvcc_that_has_gone_since_cmake_was_told_of_it(project, each_cmake):
    project.cmake_project("")
    log = project.cmake_build(
        "-DCMAKE_CUDA_COMPILER=/no/nvcc", "-DCMAKE_CUDA_ARCHITECTURES=86", cmake=each_cmake
    ).output
    assert explain(log)[0]["rule"] == "wrong-toolkit", log


@pytest.mark.large
def test_headers_of_another_toolkit(project):
    other = conda_nvcc()
    headers = Path(InstalledToolkit(other).header("cuda_runtime.h")).parent
    (cause,) = explain(project.fails(f"nvcc -I{headers} -c k.cu", "error").stderr)
    assert "two toolkits" in cause["message"]


def test_warnings_in_a_build_that_succeeded_are_no_finding(project):
    log = (
        "Invalid escape sequence \\i\nLINK : warning LNK4315: /DEBUG:FASTLINK is no longer supported.\n    0 Error(s)\n"
    )
    assert project.fails(f"{NVCCFIX} explain", "shows no error", input=log).returncode == 1


def test_nothing_in_a_log_is_run(project):
    nvcc = project.script("bin/nvcc", f"touch {project / 'ran'}")
    log = f"FAILED: k.o\n{nvcc} -arch=sm_50 -fPIC -ccbin {nvcc} $(touch ran) -c k.cu -o k.o\n{SINGLE_INPUT}"
    project.succeeds(f"{NVCCFIX} explain -", input=log, PATH=f"{nvcc.parent}:{os.environ['PATH']}")
    assert not (project / "ran").exists()


def test_a_missing_or_binary_log(project):
    project.write("binary", bytes(range(256)) * 40)
    assert project.fails(f"{NVCCFIX} explain absent", "cannot read absent").returncode == 2
    assert project.fails(f"{NVCCFIX} explain binary", "No known fault").returncode == 1
