"""Objects from before a cure are never linked with objects from after it, and no more is compiled than must be."""

import os
import sys

import pytest

from nvccfix._base.paths import PACKAGE
from tests.build.mixing import RIGHT, edit, makefile, printed, write_sources
from tests.cures.shimmed import toolkit_root
from tests.support import NVCCFIX, RUN, conda_nvcc

NINJA = """rule c
 command = cc {flags} -c $in -o $out
rule l
 command = cc $in -o $out
build runtime.o: c runtime.c
build device.o: c device.c
build main.o: c main.c || device.o
build app: l runtime.o device.o main.o
"""


@pytest.mark.large_variants
@pytest.mark.parametrize("tool", ["make", "ninja", "cmake"])
def test_an_object_from_before_the_cure_is_made_again(project, tool):
    makefile(project)
    project.write("build.ninja", NINJA.format(flags=write_sources(project)))
    if tool == "cmake":
        body = f"add_executable(app runtime.c device.c main.c)\ninclude_directories({toolkit_root()}/include)"
        project.cmake_project(body, languages="C")
        project.succeeds("cmake -B build -G 'Unix Makefiles'")
    line = "cmake --build build" if tool == "cmake" else tool
    project.fails(line, "clockRate")
    assert "compiled 1 object again" in project.succeeds(f"{RUN} {line}").stderr
    assert printed(project, "build/app" if tool == "cmake" else "./app") == RIGHT
    assert "again" not in project.succeeds(f"{RUN} {line}").stderr


@pytest.mark.large
def test_an_extension_is_linked_again(project):
    flags = write_sources(project)
    extension = f"Extension('app', ['runtime.c', 'device.c', 'main.c'], extra_compile_args=[{flags!r}])"
    project.write("setup.py", f"from setuptools import *\nsetup(name='p', ext_modules=[{extension}])")
    build = f"{sys.executable} setup.py build_ext -i"
    project.succeeds(f"{RUN} {build}")
    call = [sys.executable, "-c", "import ctypes, glob; ctypes.CDLL(glob.glob('./app*.so')[0]).main()"]
    assert project.succeeds(call).stdout == RIGHT


@pytest.mark.large
@pytest.mark.parametrize("between", ["make", f"{RUN} make -n", f"{RUN} make runtime.o", "mv ../p ../moved"])
def test_a_program_that_a_plain_make_has_spoilt_is_mended(project, between):
    makefile(project, "p")
    project.folder /= "p"
    project.succeeds(f"{RUN} make")
    edit(project / "device.c")
    project.succeeds("make")
    assert printed(project) == "0"
    project.succeeds(between)
    project.folder = project.folder.with_name("moved" if between.startswith("mv") else "p")
    project.succeeds(f"{RUN} make")
    assert printed(project) == RIGHT


@pytest.mark.large
def test_objects_outside_the_project_are_found_at_the_link(project):
    flags, out = write_sources(project, "p"), project / "out"
    out.mkdir()
    objects = " ".join(f"{out}/{name}.o" for name in ("runtime", "device", "main"))
    project.write("p/Makefile", f"app: {objects}\n\tcc $^ -o $@\n{out}/%.o: %.c\n\tcc {flags} -c $< -o $@\n")
    assert f"attempt 3: making {out}/device.o again" in project.succeeds(f"{RUN} make -C p").stderr
    assert printed(project, "p/app") == RIGHT


@pytest.mark.large
@pytest.mark.parametrize(
    ("library", "rule"), [("libdevice.a", "ar rcs $@ $^"), ("./libdevice.so", "cc -shared -s $^ -o $@")]
)
def test_a_library_of_the_project_is_made_again(project, library, rule):
    flags = write_sources(project)
    project.write(
        "Makefile",
        f"CFLAGS = {flags} -fPIC\napp: {library} main.o runtime.o\n\tcc main.o {library} runtime.o -o $@\n"
        f"{library}: device.o\n\t{rule}\n",
    )
    project.succeeds(f"{RUN} make")
    assert printed(project) == RIGHT


@pytest.mark.large
def test_link_time_optimisation_hides_no_stale_object(project):
    makefile(project, more="CFLAGS += -flto\n")
    project.succeeds(f"{RUN} make")
    assert printed(project) == RIGHT
    assert "again" not in project.succeeds(f"{RUN} make").stderr


@pytest.mark.large
def test_an_object_that_no_rule_makes_again_stops_the_build_and_keeps_its_time(project):
    makefile(project)
    project.succeeds("make device.o")
    (project / "device.c").unlink()
    before = (project / "device.o").stat().st_mtime_ns
    assert "stale-object" in project.fails(f"{RUN} make", "not linking device.o").stderr
    assert not (project / "app").exists()
    assert (project / "device.o").stat().st_mtime_ns == before
    project.succeeds(f"{NVCCFIX} run --disable stale-object -- make")


def test_a_renamed_call_in_the_last_file_costs_no_other_compile(project):
    for number in range(6):
        call = "cudaThreadExit" if number == 5 else "cudaDeviceReset"
        project.write(f"f{number}.cpp", f"#include <cuda_runtime_api.h>\nvoid f{number}() {{ {call}(); }}\n")
    rule = f"%.o: %.cpp\n\tg++ -I{toolkit_root()}/include -c $< && echo $@ >> compiles"
    project.write("Makefile", f"lib: {' '.join(f'f{number}.o' for number in range(6))}\ntest: lib\n{rule}\n")
    for goal in ("lib", "test"):
        project.succeeds(f"{RUN} make {goal}")
    assert len((project / "compiles").read_text().split()) == 6


@pytest.mark.large
def test_no_rule_is_forced(project):
    more = "app: | settings.ini obj\nsettings.ini:\n\techo default > $@\nobj:\n\tmkdir obj\n"
    makefile(project, more=more)
    project.write("settings.ini", "tuned")
    project.succeeds(f"{RUN} make")
    assert (project / "settings.ini").read_text() == "tuned"


@pytest.mark.large
def test_a_checked_in_generated_source_stays(project):
    write_sources(project)
    generated = "${CMAKE_SOURCE_DIR}/device.c"
    project.cmake_project(
        f"add_custom_command(OUTPUT {generated} COMMAND maintainers-generator)\n"
        f"add_executable(app runtime.c device.c main.c)\ninclude_directories({toolkit_root()}/include)",
        languages="C",
    )
    project.succeeds(f"{RUN} cmake -B build -G 'Unix Makefiles'")
    project.succeeds(f"{RUN} cmake --build build")
    assert printed(project, "build/app") == RIGHT


@pytest.mark.large
def test_a_makefile_beside_a_stray_cache_is_not_overwritten(project):
    project.cmake_project("", languages="NONE")
    project.succeeds("cmake . -G 'Unix Makefiles'")
    makefile(project)
    written = (project / "Makefile").read_text()
    project.succeeds(f"{RUN} make")
    assert (project / "Makefile").read_text() == written


@pytest.mark.large
def test_objects_for_another_toolkit_are_made_again(project, monkeypatch):
    other = conda_nvcc()
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{os.path.dirname(other)}")
    project.write("a.cu", "__global__ void k() {}\nint first() { return CUDART_VERSION / 1000; }\n")
    uses_old = "auto old = cudaLaunchCooperativeKernelMultiDevice;"
    project.write("b.cu", f'#include <stdio.h>\nint first();\n{uses_old}\nint main() {{ printf("%d", first()); }}\n')
    include = toolkit_root() / "include"
    project.write("Makefile", f"app: a.o b.o\n\tnvcc $^ -o $@\n%.o: %.cu\n\tnvcc -I{include} -c $<\n")
    assert "CUDA 12.9" in project.succeeds(f"{RUN} make").stderr
    assert printed(project) == "12"
    project.write("b.cu", (project / "b.cu").read_text().replace(uses_old, ""))
    project.succeeds(f"{RUN} make")
    assert printed(project) == "13"


@pytest.mark.large
@pytest.mark.parametrize("inputs", ["a.o b.o", "a.cu b.cu"])
def test_the_toolkit_that_the_user_names_builds_everything(project, inputs):
    project.write("a.cu", "int first() { return CUDART_VERSION / 1000; }\n")
    project.write("b.cu", '#include <stdio.h>\nint first();\nint main() { printf("%d", first()); }\n')
    project.write("Makefile", f"app: {inputs}\n\tnvcc $^ -o $@\n%.o: %.cu\n\tnvcc -c $<\n")
    project.succeeds("make")
    project.succeeds(f"{NVCCFIX} run --cuda 12 -- make", CUDA_HOME=os.path.dirname(os.path.dirname(conda_nvcc())))
    assert printed(project) == "12"
    project.succeeds(f"{NVCCFIX} run --cuda 13 -- make")
    assert printed(project) == "13"
    assert "nvcc " not in project.succeeds(f"{NVCCFIX} run --cuda 13 -- make").stdout


@pytest.mark.large
def test_a_header_of_ours_that_has_gone_does_not_stop_make(project):
    makefile(project, more=f"main.o: {PACKAGE}/_cures/headers/removed-cuda-api/first/moved.h\n")
    project.succeeds(f"{NVCCFIX} run --enable removed-cuda-api -- make")
    assert printed(project) == RIGHT


LINK = "app: {0} main.o runtime.o\n\tcc main.o {0} runtime.o -o $@\n"
LAYOUTS = {
    "another ending": LINK.format("device.c_o") + "%.c_o: %.c\n\tcc $(CFLAGS) -c $< -o $@",
    "thin archive": LINK.format("libd.a") + "libd.a: device.c\n\tcc $(CFLAGS) -c $< -o d.x && ar rcsT $@ d.x",
    "beside the project": LINK.format("../libd.a") + "../libd.a: device.o\n\tar rcs $@ $<",
    "installed copy": LINK.format("$(UP)/libd.a")
    + "$(UP)/libd.a: libd.a\n\tcp $< $@\nlibd.a: device.o\n\tar rcs $@ $<",
    "libtool": "app: device.lo main.o runtime.o\n\tcc main.o .libs/device.o runtime.o -o $@\n"
    "device.lo: device.c\n\tmkdir -p .libs && cc $(CFLAGS) -c $< -o .libs/device.o && touch $@",
    "precompiled header": LINK.format("device.o")
    + "CPPFLAGS = -include all.h\nmain.o device.o: all.h.gch\nruntime.o: CPPFLAGS =\n"
    "all.h.gch: all.h\n\tcc $(CFLAGS) -x c-header $< -o $@",
}


@pytest.mark.large
@pytest.mark.parametrize("layout", LAYOUTS)
def test_stale_code_is_found_wherever_the_build_puts_it(project, layout):
    project.write("p/all.h", "#include <cuda_runtime_api.h>\n")
    project.write("p/Makefile", f"CFLAGS = {write_sources(project, 'p')}\nUP = {project.folder}\n{LAYOUTS[layout]}\n")
    project.succeeds(f"{RUN} make -C p")
    assert printed(project, "p/app") == RIGHT
    assert "cc " not in project.succeeds(f"{RUN} make -C p").stdout


@pytest.mark.large
def test_a_rule_that_unpacks_sources_is_not_set_off(project):
    rule = "libd.a: d.tar\n\ttar xf d.tar\n\tcc $(CFLAGS) -c device.c && ar rcs $@ device.o\n"
    project.write("Makefile", f"CFLAGS = {write_sources(project)}\n{LINK.format('libd.a')}{rule}")
    project.succeeds("tar cf d.tar device.c")
    project.succeeds("make libd.a")
    edit(project / "device.c")
    project.fails(f"{RUN} make", "not linking libd.a")
    assert "edited" in (project / "device.c").read_text()


@pytest.mark.large
def test_the_mark_is_no_part_of_an_objects_data(project):
    project.write("data.c", "const char text[] = {'a', 'b'};")
    makefile(project, more="data: data.o\n\tobjcopy -O binary -j .rodata $< $@\n")
    project.succeeds(f"{RUN} make app data")
    assert b"nvccfix_mark" in (project / "data.o").read_bytes()
    assert (project / "data").read_bytes() == b"ab"


def test_a_raised_standard_goes_with_its_library_and_then_stops_no_link(project):
    project.write("m.cu", "#include <thrust/detail/config.h>\nlong year() { return __cplusplus; }\n")
    project.write("main.cpp", "int main() {}")
    project.write("Makefile", "m.o: m.cu\n\tnvcc -std=c++14 -c m.cu\napp: main.o\n\tnvcc main.o vendor.o -o app\n")
    project.succeeds(f"{RUN} make")
    (project / "m.o").rename(project / "vendor.o")
    project.write("m.cu", "")
    assert "dropped the cure cxx-standard" in project.succeeds(f"{RUN} make app").stderr


@pytest.mark.large
def test_forget_leaves_the_projects_below_its_folder_alone(project):
    makefile(project, "p")
    project.succeeds(f"{RUN} make -C p")
    before = (project / "p/main.o").stat().st_mtime_ns
    project.succeeds(f"{NVCCFIX} run --forget")
    assert (project / "p/main.o").stat().st_mtime_ns == before
