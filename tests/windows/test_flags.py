"""Windows faults on the command line, with the real nvcc.exe."""

import pytest

COMPILE = "nvcc -c k.cu -o k.obj"


@pytest.fixture
def rescue(machine):
    """Shows that a line fails with `message` in a sound x64 prompt, and returns the outcome behind nvccfix."""
    prompt = machine.install("14.39.33519").prompt()

    def run(line, message, **keywords):
        plain = machine.run(line, prompt, **keywords)
        assert plain.status != 0
        assert message in plain.output
        done = machine.run(f"nvccfix {line}", prompt, **keywords)
        assert done.status == 0, done.output
        return done

    return run


def test_bare_cl_flags(machine, rescue):
    (machine.folder / "inc").mkdir()
    (machine.folder / "inc/v.h").write_text('static_assert(ONE == 1 && TWO == 2, "");\n')
    (machine.folder / "k.cu").write_text('#include "v.h"\n')
    flags = ["/bigobj", "/utf-8", "/EHsc", "/Zc:__cplusplus", "/wd4819", "/MD", "-Zi", "-Od"]
    done = rescue(f"{COMPILE} {' '.join(flags)} /DONE=1 /D TWO=2 /Iinc", "nvcc fatal")
    assert set(flags) <= set(done.compile["words"])


def test_bare_linker_flags_reach_the_linker(machine, rescue):
    (machine.folder / "k.cu").write_text("int main() {}\n")
    done = rescue("nvcc k.cu -o k.exe /DEBUG:Full /OPT:REF", "Don't know what to do with")
    words = done.calls_of("cl")[-1]["words"]
    assert {"/DEBUG:FASTLINK", "/OPT:REF"} <= set(words[words.index("-link") :])


@pytest.mark.parametrize("in_file", [False, True])
def test_trailing_backslash(machine, rescue, in_file):
    (machine.folder / "my inc").mkdir()
    (machine.folder / "my inc/v.h").write_text('static_assert(sizeof(X) == 3, "");\n')
    (machine.folder / "k.cu").write_text('#include "v.h"\n')
    flags = r'-I".\my inc\" -DX="\"ab\"" -c k.cu'
    (machine.folder / "flags.rsp").write_text(flags)
    rescue("nvcc -optf flags.rsp" if in_file else f"nvcc {flags}", "nvcc fatal")


def test_two_trailing_backslashes_that_fuse_silently(machine, rescue):
    for name in "ab":
        (machine.folder / name).mkdir()
        (machine.folder / name / f"{name}.h").touch()
    (machine.folder / "k.cu").write_text('#include "a.h"\n#include "b.h"\n')
    rescue(r'nvcc -I".\a\" -I".\b\" -c k.cu', "a.h")


def test_utf16_at_file_with_a_string_define(machine, rescue):
    (machine.folder / "k.cu").write_text('static_assert(sizeof(S) == 3, "");\n')
    (machine.folder / "flags.rsp").write_text('-DS=\\"hi\\" /bigobj\r\n', encoding="utf-16")
    assert "/bigobj" in rescue(f"{COMPILE} @flags.rsp", "A single input file").compile["words"]


def test_string_define_as_cmake_writes_it_into_a_file(machine, rescue):
    (machine.folder / "k.cu").write_text('static_assert(sizeof(S) == 3, "");\n')
    (machine.folder / "flags.rsp").write_text('-DS=\\"hi\\" -Xcompiler="-EHsc -MD"\n')
    assert "-MD" in rescue(f"{COMPILE} --options-file flags.rsp", "Stray").compile["words"]


def test_runtime_checks(rescue):
    """D8016 comes from the stand-in, which follows Microsoft's page; the flags that nvcc hands it are real."""
    done = rescue(f"{COMPILE} -O3 -Xcompiler /RTC1,/O2", "D8016")
    assert "/RTC1" in done.compile["words"]
    assert "nvccfix: runtime-checks:" in done.output


def test_conforming_preprocessor_on_13_5_only(machine, rescue):
    (machine.folder / "k.cu").write_text("#include <cuda/std/__cccl/preprocessor.h>\n")
    done = rescue(COMPILE, "traditional preprocessor", cuda="13.5")
    assert "/Zc:preprocessor" in done.compile["words"]
    assert "/Zc:preprocessor" not in machine.run(f"nvccfix --dry-run {COMPILE}").output


def test_line_over_the_limit_moves_to_an_options_file(machine):
    prompt = machine.install("14.39.33519").prompt()
    (machine.folder / "call.py").write_text(
        "import subprocess\n"
        "flags = [f'/wd{4000 + n % 999}' for n in range(2500)]\n"
        "raise SystemExit(subprocess.call(['nvccfix', 'nvcc', '-E', 'k.cu', '-o', 'k.ii', *flags]))\n"
    )
    done = machine.run("python call.py", prompt)
    assert done.status == 0, done.output
    assert "-Xcompiler /wd4998" in next((machine.folder / ".nvccfix").iterdir()).read_text()
