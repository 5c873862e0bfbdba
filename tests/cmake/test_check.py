import os
import re
from pathlib import Path
from unittest.mock import Mock

import pytest

from nvccfix._cmake.check import check_file
from tests.support import NVCCFIX
from tools.toolbox import ROOT

CHECK = f"{NVCCFIX} check"


@pytest.mark.large_variants
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (r'set(A "C:/CUDA/v9.0\include")', 'set(A "C:/CUDA/v9.0/include")'),
        (r'set(A "C:\tools\new")', 'set(A "C:/tools/new")'),
        (r"set(A C:\CUDA\v9.0\include)", "set(A C:/CUDA/v9.0/include)"),
        (r'set(A "C:\Program Files (x86)\sdk\\lib;D:\x")', r'set(A "C:/Program Files (x86)/sdk\\lib;D:/x")'),
        (r'set(A "${SDK_ROOT}\tools" "$ENV{CUDA_PATH}\bin")', 'set(A "${SDK_ROOT}/tools" "$ENV{CUDA_PATH}/bin")'),
        (r'set(A "C:\sdk\${VERSION}\lib")', 'set(A "C:/sdk/${VERSION}/lib")'),
        (r'set(A "-O2 -IC:\sdk\inc -DS=\"x\"")', r'set(A "-O2 -IC:/sdk/inc -DS=\"x\"")'),
        (r'set(A -I"C:\a b\inc")', 'set(A -I"C:/a b/inc")'),
        ('set(A "C:\\sdk\\")\nset(B "x")', 'set(A "C:/sdk/")\nset(B "x")'),
        (r'set(A "..\external\lib")', 'set(A "../external/lib")'),
        (r'set(A "${SDK_DIR}\lib\${ARCH}")', 'set(A "${SDK_DIR}/lib/${ARCH}")'),
        (r'file(GLOB A "${X}\src\*.cu" "${X}\*.h")', 'file(GLOB A "${X}/src/*.cu" "${X}/*.h")'),
        (r'set(A "\\server\share\inc" -I\\nas\tools)', 'set(A "//server/share/inc" -I//nas/tools)'),
        (r'set(A "C:\c++\[old]\a - b\tbb" "ext\gtk+\inc")', 'set(A "C:/c++/[old]/a - b/tbb" "ext/gtk+/inc")'),
        (r'set(A "C:\a\;D:\b\(old)\c")', 'set(A "C:/a/;D:/b/(old)/c")'),
        ('set(A "${X}\\lib\\")\nset(B "${X}\\inc\\")', 'set(A "${X}/lib/")\nset(B "${X}/inc/")'),
        (r'set(A "C:\a\" "D:\b\")', 'set(A "C:/a/" "D:/b/")'),
        (r'message("Error:\tsee C:\docs")', r'message("Error:\tsee C:/docs")'),
        (r'message("see C:\docs\guide\n")', r'message("see C:/docs/guide\n")'),
    ],
)
def test_fix_gives_a_file_that_cmake_accepts(project, before, after):
    head = "cmake_minimum_required(VERSION 3.20)\n"
    path = project.write("a.cmake", head + before)
    assert project.fails(f"{CHECK} a.cmake", "a.cmake:2:").returncode == 1
    assert path.read_text() == head + before
    project.succeeds(f"{CHECK} --fix a.cmake")
    assert path.read_text() == head + after
    project.succeeds("cmake -P a.cmake")


def test_cmake_rejects_the_file_before_the_fix(project):
    project.cmake_project(r'include_directories("C:/CUDA/v9.0\include")', languages="NONE")
    project.fails("cmake -B build", "Invalid character escape")
    lines = project.run(f"{CHECK} .").stdout.splitlines()
    assert lines[0].startswith("CMakeLists.txt:4:34: error: ")
    assert lines[1:3] == [
        r'  - include_directories("C:/CUDA/v9.0\include")',
        '  + include_directories("C:/CUDA/v9.0/include")',
    ]
    project.succeeds(f"{CHECK} --fix .")
    project.succeeds("cmake -B build")


@pytest.mark.parametrize(
    "text",
    [
        r'set(A "C:\\CUDA\\include" [[C:\raw\path]]) # C:\in\comment',
        r'string(REGEX MATCH "a\.b\d+" x "${y}")',
        r'if(A MATCHES "^C:\tools")' + "\nendif()",
        r'message("Error:\tsee C:/log\nnext line\n")',
        r'set(A "${text}\nmore" "a\;b" "C:/dir\n")',
        r'add_definitions(-DP=\"C:/x\" "-DQ=\"C:/y\"")',
        r"set(A C:/Program\ Files\ \(x86\)/x)",
        r'file(WRITE "${OUT_DIR}/include/config\.h" "")',
        r'set(A "-I\${includedir}" "${OUT_DIR}/\${name}")',
        "#[note] not a bracket comment\nset(A 1)",
    ],
)
def test_what_is_no_faulty_path(project, text):
    project.write("a.cmake", text)
    assert project.json(f"{CHECK} --json a.cmake") == {"findings": []}


@pytest.mark.parametrize(
    ("argument", "severity", "statuses"),
    [
        (r'"${OUT_DIR}\nnot found, stopping"', "note", (0, 0)),
        (r'"${OUT_DIR}\tgenerated"', "warning", (0, 1)),
        (r'"${OUT_DIR}\${name}"', "warning", (0, 1)),
        (r'"C:\sdk\nnot found"', "error", (1, 1)),
        (r'"^v\d+$"', "error", (1, 1)),
    ],
)
def test_the_doubtful_is_reported_and_left_alone(project, argument, severity, statuses):
    path = project.write("a.cmake", f"set(A {argument})\n")
    assert [each["severity"] for each in project.json(f"{CHECK} --json a.cmake")["findings"]] == [severity]
    assert (project.run(f"{CHECK} a.cmake").returncode, project.run(f"{CHECK} --fix .").returncode) == statuses
    assert path.read_text() == f"set(A {argument})\n"


def test_fix_keeps_the_owner(project):
    if os.geteuid():
        pytest.skip("needs root, who alone can give a file away")
    path = project.write("a.cmake", r'set(A "C:\x")')
    os.chown(path, 1234, 5678)
    os.utime(path, (0, 0))
    project.succeeds(f"{CHECK} --fix .")
    assert (path.stat().st_uid, path.stat().st_gid, path.read_text()) == (1234, 5678, 'set(A "C:/x")')
    assert path.stat().st_mtime > 0
    assert sorted(os.listdir()) == ["a.cmake", "k.cu"]


def test_a_file_that_cannot_be_given_back_is_changed_in_place(project, monkeypatch):
    path = project.write("a.cmake", r'set(A "C:\x")')
    inode = path.stat().st_ino
    monkeypatch.setattr(os, "chown", Mock(side_effect=PermissionError))
    assert [report.fixed for report in check_file("a.cmake", fix=True)] == [True]
    assert (path.stat().st_ino, path.read_text(), sorted(os.listdir())) == (inode, 'set(A "C:/x")', ["a.cmake", "k.cu"])


@pytest.mark.large
def test_no_alarm_over_cmakes_own_modules(project, each_cmake):
    root = re.search(r'CMAKE_ROOT "(.*)"', project.run([each_cmake, "--system-information"]).stdout)[1]
    assert re.search(
        r"Files checked: \d{3,}\. Faults: 0\.", project.succeeds([NVCCFIX, "check", Path(root, "Modules")]).stdout
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "gbk"])
def test_fix_keeps_every_other_byte_the_mode_and_links(project, encoding):
    content = '# é\r\nset(A "é" "C:\\sdk\\inc")\r\n'.encode(encoding)
    path = project.write("real.txt", content)
    path.chmod(0o664)
    (project / "a.cmake").symlink_to("real.txt")
    (finding,) = project.json(f"{CHECK} --fix --json a.cmake")["findings"]
    assert (finding["line"], finding["fixed"]) == (2, True)
    assert path.read_bytes() == content.replace(b"\\", b"/")
    assert (path.stat().st_mode & 0o777, (project / "a.cmake").is_symlink()) == (0o664, True)


def test_it_skips_build_folders_and_goes_on_past_a_bad_file(project):
    project.write("a.cmake", 'set(A "never closed)\n')
    project.write("b.cmake", "set(A 1)".encode("utf-16"))
    project.write("sub/CMakeLists.txt", r'set(A "C:\x")')
    project.write("out/CMakeCache.txt", "")
    project.write("out/generated.cmake", r'set(A "C:\x")')
    findings = project.json(f"{CHECK} --json .")["findings"]
    assert [each["file"] for each in findings] == ["a.cmake", "b.cmake", "sub/CMakeLists.txt"]
    assert "UTF-16" in findings[1]["message"]
    assert project.run(f"{CHECK} --fix .").returncode == 1
    assert project.fails(f"{CHECK} absent", "cannot read absent").returncode == 2


def test_leaking_cl_flags_are_only_advice(project):
    text = (
        'add_compile_options(/bigobj $<$<CXX_COMPILER_ID:MSVC>:/utf-8>)\nset(CMAKE_CUDA_FLAGS "-O2 /MP")\n'
        'add_compile_options($<$<COMPILE_LANGUAGE:CXX>:/W4> -Xcompiler=/W4 /DA)\nset(CMAKE_CXX_FLAGS "/MP")\n'
    )
    path = project.write("a.cmake", text)
    said = project.succeeds(f"{CHECK} --fix a.cmake").stdout
    assert re.findall(r"note: (\S+)", said) == ["/bigobj", "/utf-8", "/MP"]
    assert path.read_text() == text


def test_the_pre_commit_hook_names_a_working_command(project):
    hook = dict(re.findall(r"(\w+): (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text()))
    project.write("CMakeLists.txt", r'set(A "C:\x")')
    project.fails(f"{hook['entry']} CMakeLists.txt", "include-backslash")
    assert re.search(hook["files"], "sub/CMakeLists.txt")


def test_a_long_line_is_shown_only_around_each_fault(project):
    path = project.write("CMakeLists.txt", "set(A " + "".join(f'"C:\\sdk\\i{n}" ' for n in range(200)) + ")\n")
    reports = check_file(str(path), fix=False)
    assert len(reports) == 200
    for n, report in enumerate(reports):
        assert f'"C:/sdk/i{n}"' in report.after
        assert len(report.before) == len(report.after) < 130
