"""Programs and plain libraries. Each verdict is compared with the real loader's.

The libraries have numbers and names that no real one has, so that a toolkit or driver on this machine plays no part.
"""

import os
import shutil
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.checks.support import build, command_of, look, rules

OLD_TAGS, NEW_TAGS = "-Wl,--disable-new-dtags", "-Wl,--enable-new-dtags"


def starts(project, program="./app", **variables):
    return project.run([program], **variables).returncode == 0


def is_mended(project, finding, program="./app", **variables):
    return project.run(["sh", "-c", f"{command_of(finding)} && {program}"], **variables).returncode == 0


RUN_PATHS = st.tuples(
    st.sampled_from([OLD_TAGS, NEW_TAGS]), st.sampled_from(["", "$ORIGIN/../a", "${ORIGIN}/../b", "c"])
)


@pytest.mark.large
@settings(max_examples=20)
@given(of_app=RUN_PATHS, of_middle=RUN_PATHS, variable=st.sampled_from(["", "b", "c:a", "$ORIGIN/../c", "none:"]))
def test_the_search_is_glibcs(project, of_app, of_middle, variable):
    def options(tags, folder):
        return [tags, *([f"-Wl,-rpath,{folder}"] if folder else [])]

    if not os.path.exists("a"):
        for folder in "abc":
            build(project, f"{folder}/libleaf.so")
    build(project, "a/libmiddle.so", options=["a/libleaf.so", *options(*of_middle)])
    shutil.copy("a/libmiddle.so", "b")
    build(project, "bin/app", options=["a/libmiddle.so", "-Wl,-rpath-link,a", *options(*of_app)])
    trace = project.run("bin/app", LD_TRACE_LOADED_OBJECTS=1, LD_LIBRARY_PATH=variable).stdout
    real = {words[0]: words[2] for words in map(str.split, trace.splitlines()) if words[1] == "=>"}
    (file,) = look("bin/app", LD_LIBRARY_PATH=variable).files
    found = {each.name: os.path.realpath(each.path or "not") for each in file.needed if each.name in real}
    assert found == {name: os.path.realpath(path) for name, path in real.items()}
    assert file.loads == starts(project, "bin/app", LD_LIBRARY_PATH=variable)


def test_origin_is_where_the_program_really_is(project):
    build(project, "real/app", options=[build(project, "real/libk.so"), "-Wl,-rpath,$ORIGIN"])
    os.symlink("real/app", "app")
    assert starts(project)
    assert look("app").findings == ()


def test_a_missing_library_of_cudas(project):
    build(project, "app", uses="cudaFree", options=build(project, "gone/libcudart.so.19", "cudaFree"))
    shutil.rmtree("gone")
    (finding,) = look("app").findings
    assert not starts(project)
    assert (finding.rule, finding.library, finding.cuda) == ("runtime-library", "libcudart.so.19", (19,))
    assert command_of(finding) == "nvccfix run --fetch -- ./app"


def test_a_library_that_lies_off_the_path(project):
    library = build(project, "my files/lib/libk.so")
    app = build(project, "my files/bin/app", options=[library])
    (finding,) = look(app).faults
    assert finding.right_copy == library
    assert (starts(project, app), is_mended(project, finding, f"'{app}'")) == (False, True)
    assert rules(look(app, library)) == rules(look("my files")) == []  # they may yet be installed together


@pytest.mark.parametrize("tags", [NEW_TAGS, OLD_TAGS])
def test_an_older_copy_shadows_the_right_one(project, tags):
    old, new = (
        build(project, "old/libcudart.so.19", "cudaFree"),
        build(project, "new/libcudart.so.19", "cudaFree cudaNew"),
    )
    first = "new" if tags == NEW_TAGS else "old"  # RPATH wins over the variable, and RUNPATH loses
    variables = {"LD_LIBRARY_PATH": project / ("old" if first == "new" else "new")}
    build(project, "app", uses="cudaNew", options=[new, tags, f"-Wl,-rpath,$ORIGIN/{first}"])
    (finding,) = look("app", **variables).findings
    assert (finding.loaded, finding.right_copy, finding.symbols) == (old, new, ("cudaNew",))
    assert (starts(project, **variables), is_mended(project, finding, **variables)) == (False, True)


def test_an_older_copy_that_has_every_symbol_is_a_note(project):
    build(project, "old/libcudart.so.19", "cudaFree")
    build(
        project,
        "app",
        uses="cudaFree",
        options=[build(project, "new/libcudart.so.19", "cudaFree cudaNew"), "-Wl,-rpath,new"],
    )
    assert starts(project, LD_LIBRARY_PATH="old")
    assert [(each.is_note, "shadows" in each.message) for each in look("app", LD_LIBRARY_PATH="old").findings] == [
        (True, True)
    ]


def test_an_old_libstdcxx_in_front_of_the_systems(project):
    project.write("old.map", "GLIBCXX_3.4 { global: *; };")
    build(project, "old/libstdc++.so.6", "_Znwm", options="-Wl,--version-script=old.map")
    project.write("m.cpp", "#include <string>\nint main(int, char **words) { return std::string(*words).empty(); }")
    project.succeeds("g++ m.cpp -o app")
    (finding, *_) = inspection = look("app", LD_LIBRARY_PATH="old").faults
    assert "GLIBCXX_3.4.21" in project.run("./app", LD_LIBRARY_PATH="old").stderr
    assert ({each.rule for each in inspection}, "version GLIBCXX_3.4.2" in finding.message) == (
        {"libstdcxx-mismatch"},
        True,
    )
    assert is_mended(project, finding, LD_LIBRARY_PATH="old")


def test_a_damaged_library_stops_the_search(project):
    build(project, "app", options=[build(project, "good/libk.so"), "-Wl,-rpath,bad:good"])
    project.write("bad/libk.so", "version https://git-lfs.github.com/spec/v1\n" * 3)
    assert not starts(project)
    assert "bad/libk.so is not a program or shared library" in look("app").faults[0].message


def for_arm(path):
    with open(path, "r+b") as file:
        file.seek(18)
        file.write(b"\xb7\0")


def test_a_library_for_another_processor_is_passed_over(project):
    build(project, "app", options=[build(project, "good/libk.so"), "-Wl,-rpath,arm:good"])
    for_arm(build(project, "arm/libk.so"))
    assert (starts(project), look("app").findings) == (True, ())


def test_a_cross_compiled_file_is_not_judged(project):
    for_arm(build(project, "app", options=build(project, "sysroot/x/libcudart.so.19")))
    inspection = look("app")
    assert (rules(inspection), inspection.files[0].loads) == ([], None)
    assert "it is for aarch64" in inspection.notes[0].message


def test_no_driver_is_a_note_and_so_is_its_stub(project):
    stub = build(project, "stubs/libnvidia-ml.so.9", "nvmlInit")
    build(project, "app", uses="nvmlInit", options=stub)
    for variables, words in (({}, "not here"), ({"LD_LIBRARY_PATH": "stubs"}, "a stub")):
        (note,) = look("app", **variables).findings
        assert (note.rule, note.is_note, words in note.message) == ("driver", True, True)


def test_a_stub_in_front_of_the_driver_and_a_driver_that_is_too_old(project):
    build(project, "app", uses="nvmlNew", options=build(project, "stubs/libnvidia-ml.so.9", "nvmlInit nvmlNew"))
    driver = build(project, "driver/libnvidia-ml.so.9", "nvmlInit")
    assert look("app", LD_LIBRARY_PATH="stubs:driver").faults[0].right_copy == driver
    (finding,) = look("app", LD_LIBRARY_PATH="driver").faults
    assert (finding.rule, "`nvmlNew`" in finding.message) == ("driver", True)


def test_a_plugin_gets_symbols_from_its_host(project):
    plugin = build(project, "plugin.so", uses="host_log")
    source = "#include <dlfcn.h>\n#include <stdlib.h>\n"
    source += '__attribute__((constructor)) void f(void) { exit(!dlopen("./plugin.so", RTLD_NOW)); }\n'
    build(project, "app", "host_log", options="-rdynamic", source=source)
    assert starts(project)
    assert [each.is_note for each in look(plugin, python=sys.executable).findings] == [True]
    assert look(plugin, "app").findings == ()


def test_a_preloaded_library_counts(project):
    build(project, "app", uses="helper", options=[build(project, "x/y/libk.so", "helper")])
    assert (starts(project, LD_PRELOAD="x/y/libk.so:absent.so"), starts(project)) == (True, False)
    assert (rules(look("app", LD_PRELOAD="x/y/libk.so:absent.so")), rules(look("app"))) == ([], ["runtime-library"])


def test_the_check_of_a_build_keeps_to_cuda(project):
    other, runtime = build(project, "x/y/libhost.so"), build(project, "x/y/libcudart.so.19")
    build(project, "plain", options=other)
    build(project, "plugin.so", options=[other, runtime])
    inspection = look("plain", "plugin.so", only_cuda=True)
    assert [(file.uses_cuda, bool(file.needed)) for file in inspection.files] == [(False, False), (True, True)]
    assert [each.library for each in inspection.faults] == ["libcudart.so.19"]


def test_a_program_without_cuda_costs_no_reader(project):
    build(project, "app")
    code = (
        "import sys\nfrom nvccfix._checks.inspection import Destination, inspect_files\n"
        "assert inspect_files(['app'], Destination.here('python'), only_cuda=True).files\nprint(*sys.modules)"
    )
    loaded = project.succeeds([sys.executable, "-c", code]).stdout.split()
    assert not {"elftools", "pefile", "packaging", "importlib.metadata", "nvccfix._checks.examiner"} & set(loaded)
