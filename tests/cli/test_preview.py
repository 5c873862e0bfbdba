import json
import os
import pty
import subprocess
import sys

import pytest

from nvccfix._faults.registry import FAULTS
from tests.support import NVCCFIX, need_make

PREVIEW = f"{NVCCFIX} --dry-run"
NVCC_EXE = r"C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v12.4\bin\nvcc.exe"


def test_it_shows_changed_words_reasons_and_a_command_that_runs(project):
    project.write("my sdk/include/v.h", "")
    project.write("k.cu", '#include "v.h"\n')
    project.write("flags.rsp", r'-I"my sdk\include" -DA')
    lines = project.succeeds(f"{PREVIEW} nvcc -optf flags.rsp -w -E k.cu").stdout.splitlines()
    assert lines[:3] == [
        r'include-backslash: backslashes in -I"my sdk\include"',
        r'  - -I"my sdk\include"',
        "  + '-Imy sdk/include'",
    ]
    assert sorted(os.listdir(project.folder)) == ["flags.rsp", "k.cu", "my sdk"]
    project.succeeds(["sh", "-c", lines[-1]])


def test_a_word_that_stays_is_not_shown_as_changed(project):
    lines = project.succeeds(f"{PREVIEW} --enable removed-cuda-api nvcc -c k.cu").stdout.splitlines()
    assert lines[1].startswith("  + -I")
    assert [line for line in lines if line.startswith("  - ") or line == "  + -c"] == []


def test_a_list_of_gpus_may_be_written_as_for_pytorch(project):
    assert "sm_90" in project.succeeds(f"{PREVIEW} --arch '7.5;9.0' nvcc -arch=sm_100 -c k.cu").stdout
    project.fails(f"{PREVIEW} --cuda 129 nvcc -c k.cu", "not a CUDA version")


def test_a_terminal_gets_colour(project):
    ours, theirs = pty.openpty()
    subprocess.run([NVCCFIX, "--dry-run", r"-Ia\b"], stdout=theirs, check=True)
    assert b"\x1b[32m  + -Ia/b" in os.read(ours, 1000)
    os.close(ours)
    os.close(theirs)


def test_it_says_what_it_could_not_confirm(project):
    assert "could not be confirmed" in project.succeeds(f"{PREVIEW} nvcc.exe -c k.cu").stdout
    assert "could not be confirmed" not in project.succeeds(f"{PREVIEW} nvcc -c k.cu").stdout


def test_json_needs_no_cuda_and_no_compiler_name(project):
    plan = project.json([NVCCFIX, "--dry-run", "--json", r"-Ia\b"], PATH="/nowhere")
    assert plan == {
        "original": ["nvcc", r"-Ia\b"],
        "argv": ["nvcc", "-Ia/b"],
        "environment": {},
        "files": {},
        "findings": [{"rule": "include-backslash", "message": r"backslashes in -Ia\b", "fixed": True}],
    }


@pytest.mark.parametrize(
    ("words", "is_windows"),
    [
        ("nvcc.exe", True),
        ("nvcc -IC:/inc", True),
        ("--platform windows", True),
        ("nvcc", False),
        ("--platform=linux nvcc.exe", False),
    ],
)
def test_the_platform_comes_from_the_command(project, words, is_windows):
    assert ("-Xcompiler" in project.json(f"{PREVIEW} --json {words} /bigobj -c k.cu")["argv"]) == is_windows


@pytest.mark.parametrize(
    ("text", "original"),
    [
        ("nvcc '-Ia b' \\\n  -DS=\\\"x\\\" -c k.cu\n", ["nvcc", "-Ia b", '-DS="x"', "-c", "k.cu"]),
        (
            "FAILED: k.o\n[1/2] cd /b && /bin/ccache /c/nvcc -c k.cu 2>&1 | tee log\n",
            ["/bin/ccache", "/c/nvcc", "-c", "k.cu"],
        ),
        (
            r"$ nvcc -Isdk\include $(touch ran) `touch ran`",
            ["nvcc", r"-Isdk\include", "$(touch", "ran)", "`touch", "ran`"],
        ),
        (f'C:\\p>"{NVCC_EXE}" -I"C:\\a b" ^\r\n -c k.cu > log\r\n', [NVCC_EXE, r"-IC:\a b", "-c", "k.cu"]),
        (f"[1/3] {NVCC_EXE} -c k.cu", [NVCC_EXE, "-c", "k.cu"]),
        ('cmd.exe /C "cd . && C:\\c\\nvcc.exe -c k.cu"', [r"C:\c\nvcc.exe", "-c", "k.cu"]),
        (f"COMMAND {NVCC_EXE};-M;-IC:/a b\\include;k.cu", [NVCC_EXE, "-M", r"-IC:/a b\include", "k.cu"]),
        ("-O3 -c k.cu", ["nvcc", "-O3", "-c", "k.cu"]),
    ],
)
def test_pasted_forms(project, text, original):
    assert project.json(f"{PREVIEW} --json -", input=text)["original"] == original
    assert not (project / "ran").exists()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("nvcc -Os -I$SDK/include -c *.cu", "-Xcompiler|-Os|-I/my|sdk/include|-c|k.cu"),
        (
            "nvcc -Os \"-I${SDK}/inc\" '-DA=$SDK' $FLAGS ~/a.cu",
            "-Xcompiler|-Os|-I/my sdk/inc|-DA=$SDK|-g|-w|/home/a.cu",
        ),
        (r'nvcc -I"$SDK\inc" "-Wl,-rpath,$SDK/lib" k.cu', "-I/my sdk/inc|-Xlinker|-rpath,/my sdk/lib|k.cu"),
        ("nvcc $(echo -Os  -fPIC) `echo -w` {a,b}.cu # why", "-Os|-fPIC|-w|a.cu|b.cu"),
        ('"$TOOLS"/nvcc -Os k.cu', "-Xcompiler|-Os|k.cu"),
        ("$TOOLS/nvcc -std=c++1z -arch=sm_$SM k.cu", "-std=c++17|-arch=sm_86|k.cu"),
        ("cd fake && EXTRA='a b' nvcc -Os *", "-Xcompiler|-Os|nvcc|a b"),
    ],
)
def test_the_command_to_paste_means_what_the_pasted_one_meant(project, text, expected):
    nvcc = project.script("fake/nvcc", """printf '%s|' "$@" ${EXTRA:+"$EXTRA"}""")
    shown = project.succeeds(f"{PREVIEW} -", input=text).stdout
    assert "is unchecked" in shown
    assert "not changed" not in shown or "$(" in text
    variables = {"SDK": "/my sdk", "FLAGS": "-g -w", "SM": 86, "HOME": "/home", "TOOLS": nvcc.parent}
    ran = project.succeeds(["bash", "-c", shown.splitlines()[-1]], PATH=f"{nvcc.parent}:/bin", **variables)
    assert ran.stdout == expected + "|"


def test_a_compiler_in_a_variable_is_not_replaced(project):
    assert project.succeeds(f"{PREVIEW} -", input="nvcc -ccbin $CXX -c k.cu").stdout.endswith("-ccbin $CXX -c k.cu\n")


def test_cmd_variables_stay_live(project):
    text = r'"%CUDA_PATH%\bin\nvcc.exe" -I"%SDK%\inc" %FLAGS% -DP=^%A^% /bigobj -c k.cu'
    expected = r'"%CUDA_PATH%\bin\nvcc.exe" "-I%SDK%/inc" %FLAGS% -DP=^%A^% -Xcompiler /bigobj -c k.cu'
    assert project.succeeds(f"{PREVIEW} -", input=text).stdout.splitlines()[-1] == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_pasted_trailing_backslash_in_any_encoding(encoding):
    text = 'nvcc.exe -I"C:\\größe\\" -DX -c k.cu\r\n'.encode(encoding)
    plan = json.loads(subprocess.run([NVCCFIX, "--dry-run", "--json", "-"], input=text, capture_output=True).stdout)
    assert plan["argv"] == ["nvcc.exe", "-IC:/größe/", "-DX", "-c", "k.cu"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no nvcc command"),
        ("gcc -c a.c", "no nvcc"),
        ("nvcc '-Ia", "never closed"),
        ("nvcc $(ls | head) k.cu", "substitution"),
        ("nvcc -D$A '-D$A'", "both quoted"),
    ],
)
def test_a_bad_paste_is_refused(project, text, message):
    assert project.fails(f"{PREVIEW} -", message, input=text).returncode == 2


@pytest.mark.large
def test_compile_commands_from_cmake(project):
    need_make()
    project.write("host.cpp", "")
    project.write("ok.cu", "")
    body = (
        "add_library(a k.cu host.cpp)\ntarget_compile_options(a PRIVATE -Os)\n"
        'add_library(b ok.cu)\ninclude_directories("a b")'
    )
    project.cmake_project(body, languages="CXX CUDA")
    project.succeeds("cmake -B build -G 'Unix Makefiles' -DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    line = f"{PREVIEW} --compile-commands build/compile_commands.json"
    plans = [json.loads(each) for each in project.succeeds(f"{line} --json").stdout.splitlines()]
    assert [[finding["rule"] for finding in plan["findings"]] for plan in plans] == [["gnu-flag"], []]
    assert project.succeeds(line).stdout.endswith("2 nvcc commands, 1 with nothing to repair.\n")


@pytest.mark.parametrize("text", ["", "{", "{}", "[1]", '[{"file": "a"}]', '[{"command": "nvcc \'"}]', "[" * 100_000])
def test_a_bad_database_is_refused(project, text):
    project.write("db.json", text)
    assert project.fails(f"{PREVIEW} --compile-commands db.json", "is not a compilation database").returncode == 2


@pytest.mark.large
def test_help_and_rules(project):
    assert "--compile-commands" in project.succeeds(PREVIEW).stdout
    assert "nvccfix run -- pip install ." in project.succeeds(NVCCFIX).stdout
    assert project.succeeds([sys.executable, "-m", "nvccfix", "--version"]).stdout.startswith("nvccfix 0.")
    listing = project.succeeds(f"{NVCCFIX} rules").stdout
    assert all(f"  {name} " in listing for name in FAULTS)
    assert "Holds back" in project.succeeds(f"{NVCCFIX} rules gpu-arch").stdout
