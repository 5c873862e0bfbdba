"""The questions put to nvcc and its headers when the cache is cold."""

import re

from nvccfix._toolchain.probe import probe


def _matches(pattern: str, text: str) -> list[tuple[str, ...]]:
    return [match.groups("") for match in re.finditer(pattern, text)]


def _output(*words: str) -> str:
    reply = probe(words)
    return reply.output if reply else ""


def _text_of(path: str) -> str:
    try:
        with open(path, encoding="latin-1") as file:
            return file.read()
    except OSError:
        return ""


def version(nvcc: str) -> tuple[int, int] | None:
    found = _matches(r"release (\d+)\.(\d+)", _output(nvcc, "--version"))
    return (int(found[0][0]), int(found[0][1])) if found else None


def architectures(nvcc: str) -> list[str] | None:
    """Asks nvcc which architectures it builds for.

    --list-gpu-arch omits the `a` and `f` targets and old toolkits lack it, so the help's list is read too.
    """
    listed = _matches(r"(?m)^compute_(\d+[af]?)\s*$", _output(nvcc, "--list-gpu-arch"))
    in_help = _matches(r"'sm_(\d+[af]?)'[,.]", _output(nvcc, "--help").partition("--gpu-architecture <")[2])
    names = {name for (name,) in listed}
    return sorted(names | {name for (name,) in in_help if not names or name.rstrip("af") in names}) or None


def refusal(nvcc: str, *words: str) -> str | None:
    """Asks what nvcc says against these options: empty if it accepts them, and None if that is not known.

    nvcc checks its options before it looks for an input or a host compiler.
    """
    output = _output(nvcc, *words)
    if "No input files specified" in output:
        return ""
    found = _matches(r"fatal\s*:\s*(.*)", output)
    return found[0][0].strip() if found else None


def msvc_range(host_config: str) -> tuple[int, int] | None:
    found = _matches(r"#\s*if\s+_MSC_VER\s*<\s*(\d+)\s*\|\|\s*_MSC_VER\s*>(=?)\s*(\d+)", _text_of(host_config))
    return (int(found[0][0]), int(found[0][2]) - len(found[0][1])) if found else None


def oldest_cuda_for_stl(yvals_core: str) -> tuple[int, int]:
    """Reads the floor behind error STL1002; (0, 0) where the STL has none."""
    text = _text_of(yvals_core)
    found = _matches(r"__CUDACC_VER_MAJOR__ == (\d+)[\s\\]*&&[\s\\(]*__CUDACC_VER_MINOR__ < (\d+)", text)
    found = found or _matches(r"expected CUDA (\d+)\.(\d+)", text)
    return (int(found[0][0]), int(found[0][1])) if found else (0, 0)
