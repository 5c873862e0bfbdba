"""Which tool a command runs, and on which project."""

import pytest

from nvccfix._tools.registry import recognise


@pytest.mark.parametrize(
    ("line", "tool"),
    [
        ("pip3.11 install -v .", "pip"),
        ("python3 -I -m pip wheel .", "pip"),
        ("pip uninstall torch", ""),
        ("uv pip install -e .", "uv"),
        ("uv sync", "uv"),
        ("pip install -r /dev/fd/63", ""),
        ("uv pip install --requirement=- .", ""),
        ("uv run train.py build", ""),
        ("python setup.py build_ext --inplace", "setup.py"),
        ("python setup.py test", ""),
        ("python train.py", ""),
        ("cmake -S . -B b", "cmake"),
        ("cmake --build b -j 4", "cmake-build"),
        ("cmake -P deploy.cmake", ""),
        ("gmake -C src", "make"),
        ("make -f -", ""),
        ("ninja", "ninja"),
        ("meson setup b", "meson"),
        ("meson compile -C b", "meson-compile"),
        ("cargo +nightly -v build --release", "cargo"),
        ("cargo test --no-run", "cargo"),
        ("cargo run --bin build", ""),
        ("cargo publish", ""),
        ("python -m SCons -j4", "scons"),
        ("./build.sh", ""),
        ("python -X utf8 -m pip install .", "pip"),
        ("ccache nvcc -c k.cu", "nvcc"),
        ("g++-12 a.cpp -o a", "nvcc"),
        ("nvcc -run k.cu", ""),
        ("nvcc -E k.cu", ""),
    ],
)
def test_only_build_tools_are_run_twice(line, tool):
    assert (found.name if (found := recognise(line.split())).may_repeat else "") == tool


def test_a_package_from_an_index_is_a_project_of_its_own(project):
    names = [recognise(f"pip install {what}".split()).project for what in ("flash-attn", "-v xformers", "-e .", ".[a]")]
    assert names == ["flash-attn", "xformers", str(project.folder), str(project.folder)]


@pytest.mark.parametrize(
    ("what", "name", "has_sources"),
    [
        ("--no-cache-dir flash-attn", "flash-attn", False),
        ("--target out --no-deps flash-attn", "flash-attn", False),
        ("-f ./ext --config-settings a=b flash-attn", "flash-attn", False),
        ("--no-cache-dir ./ext", "ext", True),
        ("-ve ext", "ext", True),
        ("--editable=ext", "ext", True),
        ("-r requirements.txt", "", False),
    ],
)
def test_pips_options_are_read_and_only_a_named_folder_has_a_setup_py(project, what, name, has_sources):
    for folder in (".", "ext"):
        project.write(f"{folder}/setup.py", "CUDAExtension")
    found = recognise(f"pip install {what}".split())
    assert found.project == (name if name == "flash-attn" else str(project / name))
    assert bool(found.setup_script()) == has_sources
