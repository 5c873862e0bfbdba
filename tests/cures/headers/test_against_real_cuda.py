"""Builds each restored name with the real CUDA 11.8 or 12.9 and with the headers, and compares the two.

The PTX and the host's values come from the real compilers. The runtime is a mock, so no kernel runs.
"""

import re
from collections import Counter
from fnmatch import filter as matching

import pytest

from nvccfix._cures._old_names import PARTS
from nvccfix._toolchain.gpus import local_gpus
from tests.support import conda_nvcc, need
from tools import old_code
from tools.old_code import OLD_CODE

PROGRAMS = sorted(OLD_CODE.glob("programs/*.cu"))
PAIRS = [(source.name, release) for source in PROGRAMS for release in old_code.releases_of(source)]
# Each compiler does the arithmetic around these in its own way.
TELLING = ("tex.", "shfl.", "vote.", "bar", "atom.", "red.", "cvt.", "mul24.", "call")


@pytest.fixture(scope="module")
def mocks(tmp_path_factory):
    need("g++-11", "`apt install g++-11`")
    conda_nvcc()
    return tmp_path_factory.mktemp("mocks")


def operations(program):
    """For each kernel: its telling instructions, the special registers that it reads, and the constants that it stores.

    A fetch comes with the reference that it reads and with its constant coordinates.
    """
    kernels = {}
    for text in next(program.parent.glob("*.ptx")).read_text().split(".entry ")[1:]:
        found = kernels[text.partition("(")[0]] = Counter(re.findall(r"%(?:lane\w+|warpid)", text))
        known = dict(re.findall(r"mov\.\w+\s+(%\w+), (-?\d\w*);", text))
        known |= dict(re.findall(r"(?:mov|ld\.const)\.\w+\s+(%\w+), \[?\w*(ref_[a-z]+)", text))
        for operation, operands in re.findall(r"(?m)^[\s{]*([a-z][\w.]+)\s+([^;\n]*);", text):
            values = [
                known.get(word) or "".join(re.findall(r"ref_[a-z]+", word)[-1:])
                for word in re.findall(r"[%\w]+", operands)
            ]
            if operation.startswith("tex."):
                assert any(value.startswith("ref_") for value in values)
                # 11.8 takes a normalized texel as an integer and keeps its bits. A conversion would show as `cvt`.
                found[(re.sub(r"v4\.[usf]32", "v4.b32", operation), *values)] += 1
            elif operation.startswith(TELLING):
                found[re.sub(r"^(shfl|vote)\.sync", r"\1", operation)] += 1
            elif operation.startswith("st.global") and values[-1]:
                found["store", values[-1]] += 1
    return {name: found for name, found in kernels.items() if "EmptyKernel" not in name}


@pytest.mark.large
@pytest.mark.parametrize(("name", "release"), PAIRS)
def test_a_program_does_the_same(tmp_path, mocks, name, release):
    old, new = old_code.build_both(OLD_CODE / "programs" / name, release, old_code.with_headers(), tmp_path, mocks)
    assert old_code.output_of(new) == old_code.output_of(old) != []
    assert operations(new) == operations(old)
    assert all(operations(old).values())
    if name == "bindings.cu":  # which the quick tests go by
        assert old_code.output_of(old) == (OLD_CODE / "bindings.txt").read_text().splitlines()


@pytest.mark.large
@pytest.mark.parametrize("release", ["11.8", "12.9"])
@pytest.mark.parametrize("language", ["c", "cu"])
def test_the_same_calls_reach_the_runtime_and_the_driver(tmp_path, mocks, release, language):
    source = tmp_path / f"calls.{language}"
    source.write_text((OLD_CODE / "calls.c").read_text())
    old, new = map(old_code.output_of, old_code.build_both(source, release, old_code.with_headers(), tmp_path, mocks))
    assert new == old
    assert len(old) > 30


def test_every_restored_name_is_compared():
    words = set(
        re.findall(r"\w+(?:[/.]\w+)*|\w+", "".join(path.read_text() for path in (*PROGRAMS, OLD_CODE / "calls.c")))
    )
    words |= {piece for word in words for piece in word.split(".")}
    # No old cuDNN or cuFFT is at hand, a kernel's wait is CUDA's own, and the rest are only what errors call things.
    parts = PARTS.keys() - {"cudnn", "libraries", "waiting"}
    missing = {name for part in parts for name in PARTS[part].names.split() if not matching(words, name)}
    assert {name for name in missing if not name.endswith((".h", ".hpp"))} == {
        *("shfl", "vote", "cudaMemLocation", "cudaGraphEdgeData", "cudaEventElapsedTime_v2", "cuGetProcAddress_v2"),
        *("cuCtxCreate_v4", "CUctxCreateParams", "CUmemLocation", "CUgraphEdgeData"),
    }


@pytest.mark.large
@pytest.mark.parametrize(
    ("body", "gpus", "status", "said"),
    [
        ('puts("a")', [86], 0, "the same 1 lines"),
        ('printf("%d", CUDART_VERSION)', [86], 1, "-11080\n+130"),
        ('puts("a"); return 3', [86], 1, "ended with 3"),
        ("", [86], 1, "prints nothing"),
        ('puts("a")', [], 2, "both build\nThere is no GPU, so nothing has run."),
    ],
)
def test_the_tool_tells_what_it_saw(project, mocks, capsys, body, gpus, status, said):
    """The real runtimes are linked. These programs ask nothing of the GPU that the tool is told of."""
    source = project.write("a.cu", f"#include <stdio.h>\nint main() {{ {body}; }}")
    assert old_code.compare([source], gpus, is_mocked=False) == status
    assert said in capsys.readouterr().out


@pytest.mark.large
@pytest.mark.skipif(not local_gpus(), reason="needs a GPU")
def test_values_on_a_gpu(mocks):
    assert old_code.compare(PROGRAMS, local_gpus(), is_mocked=False) == 0
