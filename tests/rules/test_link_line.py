"""A repaired link gives the program that g++ makes of the same flags."""

import os
import random
import re
import shlex
import shutil
import subprocess

import pytest

from tests.support import NVCCFIX, announced, plan, wheel_nvcc, words_of

FORWARD = "-forward-unknown-to-host-compiler"
HOST_FLAGS = (
    *("-fPIC", "-pthread", "-mavx2", "-march=x86-64-v2", "-Os", "-ffast-math", "-fno-rtti", "-funsigned-char", "-Wall"),
    *("-DA=1", "-DB", "-U__linux", "-Iinc", "-pipe", "-Wp,-DC=2,-DD", "-Wa,--noexecstack", "-rdynamic", "-ggdb"),
    *("-fsanitize=shift,null", "-fstack-protector-all", "-w", "-pedantic"),
)
LINKER_FLAGS = (
    *("-Wl,-rpath,$ORIGIN/../lib", "-Wl,-rpath=${ORIGIN}", "-Wl,-rpath,/opt/a", "-Wl,-rpath,/opt/b (x);c&d", "-Wl,-O1"),
    *("-Wl,-rpath -Wl,/opt/c", "-Wl,-z,now", "-Wl,--disable-new-dtags", "-Wl,-soname,x.1", "-Wl,-gc-sections,-E"),
    *("-Wl,-u,in_two", "-Wl,--defsym,extra=0x10", "-Wl,--as-needed", "-Wl,-no-as-needed"),
)
BRACKETS = (
    ("", ""),
    ("-Wl,--whole-archive", "-Wl,--no-whole-archive"),
    ("-Wl,-whole-archive", "-Wl,-no-whole-archive"),
    ("-Wl,--whole-arch", "-Wl,--no-whole-archive"),
    ("-Wl,--push-state,--whole-archive,-Bstatic", "-Wl,--pop-state"),
    ("-Wl,-Bstatic", "-Wl,-Bdynamic"),
    ("-Wl,-dn", "-Wl,-call_shared"),
    ("-Wl,--no-as-needed", "-Wl,--as-needed"),
    ("-Wl,--start-group", "-Wl,--end-group"),
)
LIBRARIES = ("one", "two", "three")
MACROS = "A B C D __linux __PIE__ _REENTRANT __AVX2__ __SSE4_2__ __OPTIMIZE_SIZE__ __FAST_MATH__ __GXX_RTTI __SSP_ALL__"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Libraries that announce themselves when linked, each as an archive and a shared object."""
    folder = tmp_path_factory.mktemp("libraries")
    for name in (*LIBRARIES, "late"):
        constructor = f'__attribute__((constructor)) static void start() {{ puts("{name}"); }}'
        (folder / f"{name}.c").write_text(f"int puts(const char *);\nint in_{name};\n{constructor}\n")
        script = f"gcc -fPIC -c {name}.c && ar rcs lib{name}.a {name}.o && gcc -shared {name}.o -o lib{name}.so"
        subprocess.run(["sh", "-c", script], cwd=folder, check=True)
    prints = "".join(f'puts("{name}=" TEXT({name}));' for name in [*MACROS.split(), "__CHAR_UNSIGNED__"])
    (folder / "main.cpp").write_text(
        '#define QUOTED(x) #x\n#define TEXT(x) QUOTED(x)\nextern "C" int puts(const char *);\nextern int in_one;\n'
        f'int main() {{ {prints}\n#if __has_include(<v.h>)\nputs("v.h");\n#endif\nreturn in_one; }}\n'
    )
    (folder / "inc").mkdir()
    (folder / "inc/v.h").touch()
    subprocess.run(["g++", "-c", "main.cpp"], cwd=folder, check=True)
    return folder


@pytest.fixture
def libraries(project, built):
    shutil.copytree(built, project.folder, dirs_exist_ok=True)


def behaviour(project, program):
    """What it prints, the libraries and run paths that it asks for, and which of our symbols it holds."""
    dynamic = project.succeeds(f"readelf -dW {program}").stdout
    return (
        project.succeeds(f"./{program}", LD_LIBRARY_PATH=".").stdout,
        re.findall(r"(?:RPATH|RUNPATH|SONAME|FLAGS)\).*|lib(?:one|two|three)\.so", dynamic),
        re.findall(r"(\w) (in_\w+|extra)\n", project.succeeds(f"nm {program}").stdout),
        re.findall(r" (in_\w+|main)\n", project.succeeds(f"nm -D {program}").stdout),
    )


def generated_words(rng):
    groups = [[flag] for flag in rng.sample(HOST_FLAGS, 4)]
    groups += [re.split(r" (?=-Wl)", flag) for flag in rng.sample(LINKER_FLAGS, 3)]
    for name in LIBRARIES:
        opening, closing = rng.choice(BRACKETS)
        groups.append([*opening.split(), rng.choice([f"-l{name}", f"lib{name}.a"]), *closing.split()])
    groups.append(["late.o"])
    rng.shuffle(groups)
    return ["main.cpp", "-L.", *(word for group in groups for word in group)]


def spelled_for_nvcc(words, rng):
    """Each flag stays bare, or goes into an -Xcompiler list with its commas unprotected."""
    spelled = [FORWARD, "-Werror=return-type"] if rng.random() < 0.25 else ["-Wextra"]
    for word in words:
        if not word.startswith("-") or word.startswith(("-l", "-L")) or " " in word or rng.random() < 0.4:
            spelled.append(word)
        elif spelled[-2:-1] == ["-Xcompiler"]:
            spelled[-1] += rng.choice(",,, ") + word
        else:
            spelled += ["-Xcompiler", word]
    return spelled


@pytest.mark.parametrize("seed", range(int(os.environ.get("LINK_SEEDS", "20"))))
def test_generated_flags_give_what_they_give_gxx(project, libraries, seed):
    rng = random.Random(seed)
    words = generated_words(rng)
    project.succeeds(["g++", *words, "-o", "expected"])
    line = ["nvcc", "-cudart=none", "-nodlink", *spelled_for_nvcc(words, rng), "-o", "app"]
    project.fails(line, "nvcc fatal")
    project.succeeds(plan(line).argv)
    assert behaviour(project, "app") == behaviour(project, "expected"), shlex.join(line)


@pytest.mark.parametrize("path", ["$ORIGIN/../lib", r"\$ORIGIN/../lib", "'$ORIGIN/../lib'", r"\\$ORIGIN/../lib"])
def test_origin_survives_however_it_is_protected(project, libraries, path):
    project.is_rescued(["nvcc", "main.o", "one.o", "-Xcompiler", f"-Wl,-rpath,{path}", "-o", "app"], "-Wl")
    assert "[$ORIGIN/../lib]" in project.succeeds("readelf -d app").stdout


def test_a_variable_in_xcompiler_is_still_expanded(project, libraries):
    project.is_rescued("nvcc main.o one.o -Xcompiler '-Wl,-rpath,$SDK/lib' -o app", "-Wl", SDK="/sdk")
    assert "[/sdk/lib]" in project.succeeds("readelf -d app").stdout


@pytest.mark.parametrize("flags", ["-Wl,--push-state,-static,-lone,--pop-state", "-Wl,-rpath,$SDK:$ORIGIN"])
def test_a_list_with_two_readings_is_left_to_fail(flags):
    made = plan(["nvcc", "main.o", "-Xcompiler", flags])
    assert made.argv == made.original
    assert "cannot tell how" in announced(made)


@pytest.mark.parametrize(
    "flags",
    [
        "main.o one.o -Wl,-soname libtwo.so",
        "main.o one.o -Wl,-b,binary inc/v.h -Wl,-b,elf64-x86-64 two.o -Wl,-z,noexecstack",
        "-Wl,--whole-archive libmain.a libone.a libtwo.a -Wl,--no-whole-archive",
        "main.o -fuse-ld=gold -Wl,--start-group libone.a libtwo.a -Wl,--end-group",
        "main.o one.o -pthread -Xlinker --whole-archive libtwo.a -Xlinker --no-whole-archive",
    ],
)
def test_other_flags_that_depend_on_their_place(project, libraries, flags):
    project.succeeds("ar rcs libmain.a main.o")
    project.succeeds(f"g++ {flags} -o expected")
    project.is_rescued(f"nvcc {flags} -o app", "nvcc fatal")
    assert behaviour(project, "app") == behaviour(project, "expected")


@pytest.mark.large
def test_moved_libraries_still_reach_the_device_link(project):
    project.write("a.cu", "__device__ int twice(int x) { return 2 * x; }\n")
    project.write("b.cu", "__device__ int twice(int);\n__global__ void k(int *p) { *p = twice(*p); }\nint main() {}\n")
    project.succeeds("nvcc -dc a.cu b.cu")
    project.succeeds("ar rcs 'liba $b.a' a.o")
    for library in ("'liba $b.a'", "-L. '-la $b'"):
        project.is_rescued(f"nvcc b.o -Wl,--whole-archive {library} -Wl,--no-whole-archive", "Unknown option")


def test_a_moved_library_is_found_in_nvidias_wheel(project, libraries):
    project.succeeds([NVCCFIX, wheel_nvcc(), *words_of("main.o one.o -Wl,--no-as-needed -lcudart -o app")])
    assert "libcudart.so.13" in project.succeeds("readelf -d app").stdout
