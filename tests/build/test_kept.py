"""A CMake or Meson folder keeps its cures, so that a plain build and an editor get what `run` gave."""

import json
import shutil

import pytest

from tests.build.mixing import RIGHT, edit, printed, write_sources
from tests.cures.shimmed import toolkit_root
from tests.support import NVCCFIX, RUN, conda_nvcc

CONFIGURE = {
    "ninja": "cmake -B 'my build' -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
    "make": "cmake -B 'my build' -G 'Unix Makefiles' -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
    "meson": "meson setup 'my build'",
}


def rescued(project, kind, has_include=True):
    flag = write_sources(project)
    include = f"include_directories({flag[2:]})" if has_include else ""
    project.cmake_project(f"{include}\nadd_executable(app runtime.c device.c main.c)", languages="C")
    arguments = f", c_args: '{flag}'" if has_include else ""
    project.write(
        "meson.build", f"project('p', 'c')\nexecutable('app', 'runtime.c', 'device.c', 'main.c'{arguments})\n"
    )
    build = f"{'make' if kind == 'make' else 'ninja'} -C 'my build'"
    project.succeeds(f"{RUN} {CONFIGURE[kind]}")
    project.succeeds(f"{RUN} {build}")
    return build


@pytest.mark.large
@pytest.mark.parametrize(("kind", "has_include"), [("ninja", True), ("make", False), ("meson", True)])
def test_a_plain_build_and_its_listed_commands_have_the_cures(project, kind, has_include):
    build = rescued(project, kind, has_include)
    for name in ("device.c", "main.c"):
        edit(project / name)
    project.succeeds(build)
    assert printed(project, "my build/app") == RIGHT
    (entry,) = (
        each for each in json.loads((project / "my build/compile_commands.json").read_text()) if "main" in each["file"]
    )
    project.succeeds(["sh", "-c", f"cd 'my build' && {entry['command']}"])
    assert "again" not in project.succeeds(f"{RUN} {build}").stderr


@pytest.mark.large
@pytest.mark.parametrize("kind", ["ninja", "meson"])
def test_forget_clears_the_folder_too(project, kind):
    build = rescued(project, kind)
    project.succeeds(f"{NVCCFIX} run --forget")
    project.fails(build, "clockRate")


@pytest.mark.large
def test_a_user_with_no_record_takes_the_folders(project):
    build = rescued(project, "ninja")
    edit(project / "main.c")
    assert "succeeded in 1 attempt" in project.succeeds(f"{RUN} {build}", XDG_DATA_HOME=project / "other").stderr


@pytest.mark.large
def test_a_plain_build_gets_only_the_parts_that_run_gave(project):
    project.write("k.cu", "struct texture { int id; };\nvoid f(texture) { cudaThreadSynchronize(); }\n")
    project.cmake_project("add_library(k OBJECT k.cu)")
    project.succeeds(f"{RUN} cmake -B build -G Ninja")
    project.succeeds(f"{RUN} cmake --build build")
    edit(project / "k.cu")
    project.succeeds("cmake --build build")


@pytest.mark.large
def test_a_long_ninja_build_is_not_made_to_start_again(project):
    flag = write_sources(project)
    project.write("main.c", "#include <cuda_runtime_api.h>\nint main(void) { return sizeof cudaThreadExit - 1; }\n")
    project.cmake_project(f"include_directories({flag[2:]})\nadd_library(app runtime.c device.c main.c)", languages="C")
    project.succeeds(f"{RUN} cmake -B build -G Ninja")
    project.run("ninja -C build -k0")
    with open(project / "build/.ninja_log", "a") as log:
        log.write("0\t3600000\t0\tan-hour.o\t0\n")
    done = project.succeeds(f"{RUN} ninja -C build")
    assert "device.c" not in done.stdout
    assert "a plain build of this folder does not get all of the cures" in done.stderr


def test_a_preset_keeps_them_too(project):
    project.cmake_project("", languages="NONE")
    preset = {"name": "mine", "generator": "Ninja", "binaryDir": "${sourceDir}/out/${presetName}"}
    project.write("CMakePresets.json", json.dumps({"version": 2, "configurePresets": [preset]}))
    project.succeeds(f"{RUN} cmake --preset mine")
    assert "-- nvccfix" in project.succeeds("cmake out/mine").stdout
    assert not (project / ".nvccfix-build").exists()


@pytest.mark.large
def test_a_move_to_another_toolkit_keeps_the_users_own_entries(project):
    project.cmake_project('find_package(CUDAToolkit)\noption(CUDA_SHARED_LIBRARY "" OFF)')
    own = ["-DCUDA_SHARED_LIBRARY=ON", f"-DCUDA_CUDNN_LIBRARY={toolkit_root()}/lib64/libcudnn.so"]
    project.succeeds(["cmake", "-B", "build", "-GNinja", f"-DCMAKE_CUDA_COMPILER={shutil.which('nvcc')}", *own])
    project.succeeds(f"{NVCCFIX} run --nvcc {conda_nvcc()} -- cmake build")
    cache = (project / "build/CMakeCache.txt").read_text()
    assert "CUDA_SHARED_LIBRARY:BOOL=ON" in cache
    assert "libcudnn.so" in cache
    assert "cuda-12.9" in next(line for line in cache.splitlines() if line.startswith("CUDA_cudart_LIBRARY"))


SAYS_ITS_SPEED = '#include <stdio.h>\nint main(void) {\n#ifdef FAST\nprintf("fast");\n#endif\n}\n'


@pytest.mark.large
def test_a_build_preset_leads_to_its_folder(project):
    flag = write_sources(project)
    project.cmake_project(f"include_directories({flag[2:]})\nadd_executable(app runtime.c device.c main.c)", "", "C")
    base = {"name": "base", "hidden": True, "binaryDir": "$env{OUT}/${presetName}", "environment": {"OUT": "out"}}
    project.write("base.json", json.dumps({"version": 4, "configurePresets": [base]}))
    presets = {"configurePresets": [{"name": "a", "inherits": "base", "generator": "Ninja"}]}
    presets |= {"version": 4, "include": ["base.json"], "buildPresets": [{"name": "b", "configurePreset": "a"}]}
    project.write("CMakePresets.json", json.dumps(presets))
    project.succeeds(f"{RUN} cmake --preset a")
    project.succeeds(f"{RUN} cmake --build --preset b")
    edit(project / "device.c")
    project.succeeds("cmake --build --preset b")
    assert printed(project, "out/a/app") == RIGHT


@pytest.mark.large
def test_a_projects_own_hook_is_not_displaced(project):
    project.write("m.c", SAYS_ITS_SPEED)
    project.write("hook.cmake", "add_compile_definitions(FAST)")
    hook = 'set(CMAKE_PROJECT_INCLUDE_BEFORE ${CMAKE_SOURCE_DIR}/hook.cmake CACHE FILEPATH "")'
    project.cmake_project("add_executable(app m.c)", hook, "C")
    assert "-- nvccfix" in project.succeeds(f"{RUN} cmake -B build -G Ninja").stdout
    project.succeeds("cmake --build build")
    assert printed(project, "build/app") == "fast"


@pytest.mark.large
@pytest.mark.parametrize("is_set", [True, False])
def test_a_choice_from_the_environment_is_not_configured_away(project, is_set):
    flag = write_sources(project)
    project.write("m.c", SAYS_ITS_SPEED)
    choice = "if(DEFINED ENV{FAST})\nadd_compile_definitions(FAST)\nendif()"
    project.cmake_project(
        f"include_directories({flag[2:]})\n{choice}\nadd_executable(app m.c)\nadd_library(l main.c)", "", "C"
    )
    project.succeeds(f"{RUN} cmake -B build -G Ninja", **({"FAST": "1"} if is_set else {}))
    assert ("with any of FAST set" in project.succeeds(f"{RUN} ninja -C build").stderr) == is_set
    assert printed(project, "build/app") == ("fast" if is_set else "")


@pytest.mark.large
def test_meson_keeps_the_users_native_file_and_needs_no_data_folder_for_c(project):
    project.write("m.c", SAYS_ITS_SPEED)
    project.write("meson.build", "project('p', 'c')\nexecutable('app', 'm.c')\n")
    project.write("my.ini", "[built-in options]\nc_args = ['-DFAST']\n")
    project.succeeds("meson setup build --native-file my.ini")
    project.succeeds(f"{RUN} meson setup --wipe build", XDG_DATA_HOME=project / "data")
    shutil.rmtree(project / "data")
    project.succeeds("meson setup --wipe build")
    project.succeeds("ninja -C build")
    assert printed(project, "build/app") == "fast"
