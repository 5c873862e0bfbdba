"""The same fault in another form gets the same answer, and what is harmless is never a cause."""

import random
import textwrap
import tracemalloc

import pytest

from nvccfix._base import inputs
from nvccfix._cli.explain import explain_log
from nvccfix._faults import excerpt
from nvccfix._faults.diagnosis import DiagnosisOptions, diagnose
from nvccfix._faults.registry import FAULTS, load_fault
from nvccfix._faults.signature import Weight
from nvccfix._faults.wording import compiled, words_of
from tests.faults.support import explain, names, result_of

SIGNATURES = [(name, each) for name in FAULTS for each in load_fault(name).SIGNATURES]
STRONG = [(name, each.example) for name, each in SIGNATURES if each.weight == Weight.CAUSE and not each.needs_command]
ARCH = "nvcc fatal   : Unsupported gpu architecture 'compute_70'"
UNKNOWN = 'k.cu(3): error: identifier "foo" is undefined'


def test_every_wording_is_well_formed():
    for _, signature in SIGNATURES:
        for wording in signature.all_wordings:
            assert not compiled(wording).search(""), wording
            assert all(word == word.lower() for word in words_of(wording)), wording


@pytest.mark.large_variants
@pytest.mark.parametrize(
    "form",
    [
        lambda text: textwrap.fill(text, 40, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False),
        lambda text: "\n".join(text[start : start + 53] for start in range(0, len(text), 53)),
        lambda text: f"#12 3.45 > \x1b[1m{text}\x1b[0m\r\n",
    ],
    ids=["wrapped by CMake", "cut by a console", "quoted from Docker"],
)
def test_every_message_in_another_form(form):
    one_liners = [(name, example) for name, example in STRONG if "\n" not in example]
    assert [example for name, example in one_liners if names(form(example))[:1] != [name]] == []


@pytest.mark.parametrize(
    ("log", "fault"),
    [
        ("a.cpp:1:10: 致命错误：cusparse.h：没有那个文件或目录", "missing-cuda-library"),
        (
            "a.cpp:1:10: schwerwiegender Fehler: cusparse.h: Datei oder Verzeichnis nicht gefunden",
            "missing-cuda-library",
        ),
        ("a.cpp:1:10: fatal error: cusparse.h: Không có tập tin hoặc thư mục như vậy", "missing-cuda-library"),
        ("a.cpp(1): fatal error C1083: 无法打开包括文件: “cusparse.h”: No such file", "missing-cuda-library"),
        ("a.cpp:1:10: fatal error: cusparse.h: No su", "missing-cuda-library"),
        ("a.cpp:1:10: fatal error: 'cusparse.h' file not found", "missing-cuda-library"),
        ("/usr/bin/ld : ne peut pas trouver -lcuda : Aucun fichier ou dossier de ce type", "driver-library"),
        ("/usr/bin/ld: a.o: 对‘cuInit’未定义的引用", "driver-library"),
        ("bash: nvcc：未找到命令", "wrong-toolkit"),
        ("zsh: command not found: nvcc", "wrong-toolkit"),
        ("fish: Unknown command: nvcc", "wrong-toolkit"),
        ("nvcc: Command not found.", "wrong-toolkit"),
        ("nvcc : The term 'nvcc' is not recognized as the name of a cmdlet", "wrong-toolkit"),
        ('Der Befehl "nvcc" ist entweder falsch geschrieben oder', "wrong-toolkit"),
        ("process_begin: CreateProcess(NULL, nvcc -c k.cu, ...) failed.", "wrong-toolkit"),
        ("CMAKE_CUDA_COMPILER-NOTFOUND", "wrong-toolkit"),
        ("Invalid escape sequence \\N", "include-backslash"),
        ("Killed", "out-of-memory"),
        ("已杀死", "out-of-memory"),
        ("Error 137", "out-of-memory"),
        ("make: *** [Makefile:3: k.o] Fehler 137", "out-of-memory"),
    ],
)
def test_other_languages_shells_and_fragments(log, fault):
    assert [(cause["rule"], cause["fatal"]) for cause in explain(log)] == [(fault, True)]


def test_one_stray_byte_changes_nothing():
    line = "a.cpp:1:1: error: ‘uint32_t’ does not name a type\n".encode()
    assert explain(b"-- /home/j\xfcrgen\n" + line) == explain(b"-- /home/juergen\n" + line)


@pytest.mark.parametrize(
    "harmless",
    [
        "/bin/sh: 1: nvcc: not found",
        "fatal: not a git repository (or any of the parent directories): .git",
        "-- Could NOT find CUDNN (missing: CUDNN_LIBRARY)",
        "No CUDA runtime is found, using CUDA_HOME='/usr/local/cuda'",
        "UserWarning: Failed to initialize NumPy: No module named 'numpy'",
        "UserWarning: Attempted to use ninja as the BuildExtension backend but we could not find ninja.. Falling back",
        'CMake Warning at a.cmake:1 (find_package):\n  Could not find a package configuration file provided by "X"',
        "make: [Makefile:9: clean] Error 1 (ignored)",
    ],
)
def test_a_harmless_line_is_no_cause_and_hides_none(harmless):
    assert result_of(f"{harmless}\ncc -c a.c\n[100%] Built target app") == {"findings": []}
    assert names(f"{harmless}\ncc -c a.c\n{ARCH}") == ["gpu-arch"]
    result = result_of(f"{harmless}\ncc -c a.c\n{UNKNOWN}")
    assert (result["findings"], result["first_error"]["text"]) == ([], UNKNOWN)


def test_a_probe_that_stops_the_build_is_its_cause():
    assert names(f"{UNKNOWN}\n/bin/sh: 1: nvcc: not found\nmake: *** [k.o] Error 127") == ["wrong-toolkit"]


def test_a_library_that_the_build_does_without_is_no_cause():
    log = "✗ NCCL is not found, disabling multi-GPU support\nk.cu:1:10: fatal error: cufft.h: No such file or directory"
    assert [cause["facts"]["component"] for cause in result_of(log)["findings"]] == ["cufft"]


def test_the_first_error_is_the_real_one_with_its_context():
    log = f"  error: subprocess-exited-with-error\n  FAILED: k.o\n  {UNKNOWN}\n      foo();\n      ^"
    assert result_of(log)["first_error"] == {"line": 3, "text": UNKNOWN, "context": ["      foo();", "      ^"]}
    log = "a.o: undefined reference to `foo'\ncollect2: error: ld returned 1 exit status"
    assert result_of(log)["first_error"]["line"] == 1


def test_the_import_that_sets_off_a_build_is_not_why_that_failed():
    fallback = "ImportError: cannot import name '_C' from 'ops'\n\nDuring handling of the above exception:\n"
    assert names(f"{fallback}RuntimeError: Error building extension 'ops'\n{ARCH}") == ["gpu-arch"]
    assert names(f"{fallback}RuntimeError: Error building extension 'ops'") == ["hidden-error"]
    assert names(f"{fallback}RuntimeError: no ops") == ["built-without-cuda"]


def test_the_last_words_of_a_setup_script_are_its_error():
    log = "error: subprocess-exited-with-error\n  Set the model's folder first\n  [end of output]"
    assert result_of(log)["first_error"]["text"] == "Set the model's folder first"


def test_only_the_last_attempt_counts():
    first = f"{ARCH}\nnvccfix: attempt 2: building for sm_75\n"
    assert result_of(first + "[100%] Built target app") == {"findings": []}
    (cause,) = explain(first + "/usr/bin/ld: cannot find -lcuda")
    assert (cause["rule"], cause["line"]) == ("driver-library", 3)


def test_a_fault_in_the_middle_of_a_long_noisy_log():
    letters = random.Random(1)
    noise = [f"{letters.randbytes(12).hex()}.cu(1): warning: {word} not used" for word in ["x", "error: x"] * 6000]
    log = [*noise, *[f"[{n}] {ARCH}" for n in range(10, 30)], *noise, "ninja: build stopped: subcommand failed."]
    (cause,) = explain("\n".join(log))
    assert (cause["rule"], cause["line"], cause["count"]) == ("gpu-arch", len(noise) + 1, 20)


@pytest.mark.large
def test_every_message_is_among_the_lines_read_in_the_middle_of_a_long_log(monkeypatch):
    monkeypatch.setattr(excerpt, "_START", 100)
    monkeypatch.setattr(excerpt, "_END", 100)
    filler = "a line of no interest\n" * 20
    assert [example for name, example in STRONG if name not in names(f"{filler}{example}\n{filler}")] == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "gbk"])
def test_a_log_reads_the_same_in_blocks(encoding, monkeypatch):
    noise = "上一步：正在编译源文件，请稍候\r\n" * 300
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    log = f"{mark}{UNKNOWN}\n{noise}nvccfix: attempt 2: x\n{noise}{ARCH}\n{noise}"
    log += f"nvccfix: the build failed with status 1\n> {ARCH}"
    whole = explain(log)
    assert [(cause["rule"], cause["line"], cause["count"]) for cause in whole] == [("gpu-arch", 603, 1)]
    monkeypatch.setattr(inputs, "_BLOCK_BYTES", 1000)
    monkeypatch.setattr(excerpt, "_START", 100)
    monkeypatch.setattr(excerpt, "_END", 1000)
    assert explain(log.encode(encoding)) == whole


@pytest.mark.large
def test_a_long_log_takes_less_memory_than_its_size(project):
    project.write("log", "g++ -O2 -c some/file.cpp -o file.o\n" * 600_000 + ARCH)
    tracemalloc.start()
    try:
        assert explain_log(str(project / "log"), as_json=True) == 0
        assert tracemalloc.get_traced_memory()[1] < (project / "log").stat().st_size
    finally:
        tracemalloc.stop()


def test_an_optional_package_that_pkg_config_lacks_is_no_cause():
    probe = "-- Checking for module 'mpi-c'\n--   Package 'mpi-c', required by 'virtual:world', not found\n"
    assert names(f"{probe}-- Configuring done\nnvcc fatal : Unsupported gpu architecture 'compute_70'") == ["gpu-arch"]
    required = "CMake Error at /cmake/Modules/FindPkgConfig.cmake:607 (message):\n  A required package was not found"
    assert names(probe + required) == ["missing-dependency"]


def test_a_shared_library_does_not_stand_for_the_static_one(project):
    for name in ("bin/nvcc.profile", "lib64/libcufft.so"):
        project.write(f"cuda/{name}", "")
    nvcc = project.script("cuda/bin/nvcc", "echo release 13.0")
    options = DiagnosisOptions(lambda *_: {}, (), under_run=True, nvcc=str(nvcc))
    found = [
        diagnose(f"/usr/bin/ld: cannot find -l{name}", options).causes[0].rule for name in ("cufft", "cufft_static")
    ]
    assert found == ["cuda-search-path", "missing-cuda-library"]
