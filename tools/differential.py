"""Generates commands that the real nvcc accepts, and checks that nvccfix leaves what nvcc would do unchanged.

    python -m tools.differential [COUNT] [SEED]

Half of the commands are then given a repairable fault, so that nvccfix has to rewrite the words around it. Those must
give the steps of the command without the fault.
"""

import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tools import toolbox

_PATHS = (
    "inc",
    "a b",
    "./inc/..",
    "/usr/include",
    "absent",
    "ü",
    "a=b",
    "-x",
    "lit\\dir",
    '"c,d"',
    "inc,absent",
    "it's",
)
_DEFINES = (
    "A",
    "B=1",
    "C=",
    "D=a b",
    'E="x,y"',
    "F=1\\,2",
    "G=1,H=2",
    "I,J",
    "K(a)=a",
    'L=\\"s\\"',
    "M=C:\\\\x",
    "N=-O2",
)
_HOST_FLAGS = (
    *(
        "-fPIC",
        "-Wall,-Wextra",
        "-Wall -O2",
        ',"-O3","-g"',
        "'-fPIC'",
        "-Wl\\,-z\\,now,-pipe",
        '"-Wl,-z,now"',
        "-Os",
        "-Iinc",
    ),
    *("-fsanitize=address\\,undefined", "--param,ssp-buffer-size=4", "-DX=1,-DY", "-Werror", "-march=x86-64,-mtune=k8"),
)
_VALUES = {
    ("-I", "--include-path", "-isystem", "--system-include", "-L", "--library-path"): _PATHS,
    ("-D", "--define-macro"): _DEFINES,
    ("-U", "--undefine-macro"): ("A", "A,B"),
    ("-Xcompiler", "--compiler-options"): _HOST_FLAGS,
    ("-Xlinker", "--linker-options"): ("-rpath,/opt/lib", "--as-needed", "-rpath=$ORIGIN", "/DEBUG"),
    ("-Xptxas", "-Xnvlink", "-Xcudafe"): ("-v", "-O3,-v", "--diag_suppress=177"),
    ("-include", "--pre-include"): ("stdio.h", "inc/v.h"),
    ("-l", "--library"): ("m", "m,dl", "cudart"),
    ("-O", "--optimize"): ("0", "2", "3"),
    ("-t", "--threads"): ("1",),  # with more, the order of nvcc's steps varies
    ("-std", "--std"): ("c++11", "c++17", "c++20"),
    ("-ccbin", "--compiler-bindir"): ("g++", "gcc", "/usr/bin"),
    ("-arch", "--gpu-architecture"): ("sm_75", "compute_80", "sm_90a", "sm_100f", "all-major"),
    ("-gencode", "--generate-code"): (
        *("arch=compute_80,code=sm_86", "arch=compute_75,code=[compute_75,sm_75]", 'code="sm_90",arch=compute_90'),
        *('arch=compute_80,"code=sm_80,compute_80"', "arch=compute_120a,code=sm_120a"),
    ),
    ("-Werror", "--Werror"): ("all-warnings", "reorder,cross-execution-space-call"),
    ("-MT", "-MF", "-odir"): ("k.d", "-O2", "a b"),
    ("-rdc", "--fmad"): ("true", "false"),
}
_SWITCHES = (
    "-g",
    "-G",
    "-w",
    "-m64",
    "-lineinfo",
    "-MD",
    "--use_fast_math",
    "--extended-lambda",
    "-Wreorder",
    "-shared",
)
_FORWARDED = ("-fPIC", "-pthread", "-Wall", "-Wl,-rpath,/x", "-fsanitize=address,undefined", "-Wall -Wextra", "-ggdb")
_PHASES = (["-c", "k.cu"], ["-dc", "k.cu", "-o", "k.o"], ["k.cu", "k.o"], ["-x", "cu", "-ptx", "k.cu"], ["-c", "h.cpp"])
# What an author meant, and a fault with the same meaning.
_FAULTS = (("-Isdk/include", "-Isdk\\include"), ("-std=c++17", "-std=c++1z"))
_MARK = "\0"


def _option(rng: random.Random) -> list[str]:
    names = rng.choice(list(_VALUES))
    name, value = rng.choice(names), rng.choice(_VALUES[names])
    glued = [[name + value]] if name in ("-I", "-D", "-U", "-L", "-l", "-O", "-t") else []
    return rng.choice([[name, value], [f"{name}={value}"], *glued])


def _as_file(words: list[str], rng: random.Random) -> str:
    tokens = [f'"{word}"' if " " in word else word for word in (word.replace("\\", "\\\\") for word in words)]
    return "".join(token.replace('\\\\"', '\\\\\\"') + rng.choice((" ", "\n", "\r\n", "\t")) for token in tokens)


class Template:
    """A random nvcc command with its options files and variables, which may hold one fault.

    `_MARK` stands where the fault goes, in the words, the files or the variables.
    """

    def __init__(self, rng: random.Random) -> None:
        self.files: dict[str, str] = {}
        self.variables: dict[str, str] = {}
        groups = [_option(rng) if rng.random() < 0.8 else [rng.choice(_SWITCHES)] for _ in range(rng.randint(1, 10))]
        if rng.random() < 0.3:
            groups += [["-forward-unknown-to-host-compiler"], *([flag] for flag in rng.sample(_FORWARDED, 2))]
        self.meant, self.fault = rng.choice(_FAULTS) if rng.random() < 0.5 else ("", "")
        if self.fault:
            groups.append([_MARK])
        rng.shuffle(groups)
        for name in ("inner.rsp", "outer.rsp")[: rng.choice((0, 0, 1, 2))]:
            start, end = sorted(rng.sample(range(len(groups) + 1), 2))
            self.files[name] = _as_file([word for group in groups[start:end] for word in group], rng)
            groups[start:end] = [rng.choice((["-optf", name], [f"--options-file={name}"]))]
        if rng.random() < 0.2 and not any(" " in word for word in groups[0]):
            self.variables[rng.choice(("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"))] = " ".join(groups.pop(0))
        self.words = [word for group in groups for word in group] + rng.choice(_PHASES)

    def steps(self, program: list[str], word: str, folder: Path) -> str | None:
        """Gives what nvcc would do, or None if it refuses."""
        for name, text in self.files.items():
            (folder / name).write_bytes(text.replace(_MARK, word).encode())
        variables = {name: text.replace(_MARK, word) for name, text in self.variables.items()}
        words = [*program, "--dryrun", *(each.replace(_MARK, word) for each in self.words)]
        done = subprocess.run(words, cwd=folder, env={**os.environ, **variables}, capture_output=True, check=False)
        lines = done.stderr.decode(errors="replace").splitlines()
        steps = (line for line in lines if not re.match(r"#\$ NVCC_\w+_FLAGS=|nvcc warning", line))
        # A dry run does not start gcc, which refuses the `-Wl` that is left when a file drops the flag's quotes.
        if done.returncode or b" -Wl " in done.stderr:
            return None
        return re.sub(r"tmpxft_[0-9a-f]+", "tmp", "\n".join(steps))

    def __str__(self) -> str:
        return f"nvcc {shlex.join(self.words)} {self.files} {self.variables}".replace("\\x00", _MARK).replace(
            _MARK, self.fault
        )


def differences(count: int, seed: int) -> Iterator[str]:
    rng = random.Random(seed)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for subfolder in ("inc", "a b", "lit\\dir", "sdk/include"):
            (folder / subfolder).mkdir(parents=True)
        for file in ("k.cu", "k.o", "h.cpp", "inc/v.h"):
            (folder / file).touch()
        while count:
            case = Template(rng)
            if (expected := case.steps(["nvcc"], case.meant, folder)) is not None:
                count -= 1
                if case.steps([sys.executable, "-I", "-m", "nvccfix", "nvcc"], case.fault, folder) != expected:
                    yield str(case)


def main() -> int:
    toolbox.enter_venv("tools.differential")
    count, seed = (int(word) for word in [*sys.argv[1:], *("10000", "0")[len(sys.argv) - 1 :]])
    found = 0
    for found, case in enumerate(differences(count, seed), 1):
        print(f"{found}: {case}", flush=True)
    print(f"{found} of {count} commands differ")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
