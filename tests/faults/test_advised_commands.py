"""Each kind of command in the advice is taken from `explain`'s answer to a real failure, and run against that."""

import os
import re
import shutil
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from nvccfix._faults.registry import FAULTS, load_fault
from tests.faults.support import explain
from tests.faults.wordings import FITTED_ADVICE
from tests.support import MAIN, NVCCFIX, conda_nvcc, need, need_make
from tools import toolbox

# A backend with setuptools' habit of keeping what `build` holds. What it builds is a record of its conditions.
BACKEND = """
import os, zipfile
def build_wheel(folder, config_settings=None, metadata_directory=None):
    import torch
    if not os.path.exists("build/made"):
        os.makedirs("build", exist_ok=True)
        made = [torch.__version__, os.environ.get("FORCE_CUDA"), os.environ.get("TORCH_CUDA_ARCH_LIST")]
        open("build/made", "w").write("TORCH, CUDA, ARCH = %r\\n" % made)
    with zipfile.ZipFile(folder + "/NAME-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("NAME/__init__.py", open("build/made").read() + open("check.py").read())
        wheel.writestr("NAME-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: NAME\\nVersion: 1\\n")
        wheel.writestr("NAME-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("NAME-1.dist-info/RECORD", "")
    return "NAME-1-py3-none-any.whl"
"""
TORCHS_INDEX = "https://download.pytorch.org/whl"
OTHER_TORCH = "ImportError(__file__ + '.so: undefined symbol: _ZN3c104cuda9SetDeviceEi')"
NO_KERNEL = "RuntimeError('CUDA error: no kernel image is available for execution on the device')"
RTX_5090 = "print('NVIDIA GeForce RTX 5090 with CUDA capability sm_120', flush=True)"


def shell(project, line, **environment):
    return project.run(["sh", "-c", f"exec 2>&1; {line}"], **environment)


def advised(project, line, start, **environment):
    """Runs a line that fails, and gives the commands in the advice for it that begin with `start`."""
    failed = shell(project, line, **environment)
    assert failed.returncode, failed.stdout
    advice = explain(failed.stdout)[0]["advice"].rpartition("By hand: ")[2]
    commands = [command for command in re.findall(r"`([^`]*)`", advice) if re.match(start, command)]
    assert commands, f"{failed.stdout}\n{advice}"
    return commands


def assert_works(project, line, **environment):
    done = shell(project, line, **environment)
    assert done.returncode == 0, f"{line}\n{done.stdout}"


def assert_mended(project, line, start="export|unset", folder="", **environment):
    """The advised commands, with `folder` for FOLDER, make the line work."""
    commands = " && ".join(advised(project, line, start, **environment)).replace("FOLDER", str(folder))
    assert_works(project, f"{commands} && cd '{project.folder}' && {line}", **environment)


def write_library(project, path, source):
    project.write("library.c", source)
    (project / path).parent.mkdir(parents=True, exist_ok=True)
    project.succeeds(f"gcc -shared -fPIC library.c -Wl,-soname,{Path(path).name} -o {path}")


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("#include <cuda_runtime_api.h>\n#include <mine.h>", "g++ -E a.cpp -o a.ii"),
        ("#include <thrust/version.h>\n#include <mine.h>", "g++ -E a.cpp -o a.ii"),
        ("int main() {}", "g++ a.cpp -lcudart"),
    ],
)
def test_a_search_path_needs_no_cuda_home_and_keeps_what_it_had(project, source, line):
    need("/usr/local/cuda/bin/nvcc", "a toolkit in its usual place")
    project.write("a.cpp", f"{source}\n")
    project.write("own/mine.h", "")
    assert_mended(project, line, CPATH=project / "own")


@pytest.mark.parametrize(
    ("source", "line", "start"),
    [
        ('extern "C" int cudaFree(void *); int main() { cudaFree(0); }', "g++ a.cpp -L/usr/local/cuda/lib64", "-l"),
        ('#ifndef USE_CUDA\n#error "USE_CUDA must be defined"\n#endif', "g++ -c a.cpp", "-D"),
        (
            '#if __cplusplus < 201103\n#error "Variant requires C++11 support."\n#endif\n'
            "#if __cplusplus < 201402\n#error C++14 or later compatible compiler is required to use ATen.\n#endif",
            "g++ -c a.cpp -std=c++03",
            "-std",
        ),
    ],
)
def test_a_flag(project, source, line, start):
    project.write("a.cpp", f"{source}\n")
    assert_works(project, f"{line} {advised(project, line, start)[0]}")


def test_the_drivers_stub(project):
    write_library(project, "cuda/lib64/stubs/libcuda.so", "int cuInit() { return 0; }")
    project.write("m.c", "int cuInit(); int main() { return cuInit(); }")
    assert_mended(project, "gcc m.c -lcuda", CUDA_HOME=project / "cuda")
    assert_works(project, f"gcc m.c {advised(project, 'gcc m.c', '-L')[0]}", CUDA_HOME=project / "cuda")


def test_a_flag_for_the_host_compiler(project):
    (flag,) = advised(project, "nvcc -E k.cu -o k.ii -fPIC", "-Xcompiler")
    assert_works(project, f"nvcc -E k.cu -o k.ii {flag.replace('FLAG', '-fPIC')}")


def test_an_options_file(project):
    project.write("flags.rsp", "-E k.cu -o k.ii")
    assert_works(project, f"nvcc {advised(project, 'nvcc @flags.rsp', '--options')[0].replace('FILE', 'flags.rsp')}")


def test_an_include(project):
    project.write("a.cpp", "uint32_t x;")
    project.write("a.cpp", f"{advised(project, 'g++ -c a.cpp', '#include')[0]}\nuint32_t x;")
    project.succeeds("g++ -c a.cpp")


@pytest.mark.parametrize(("code", "old"), [("", "50"), ('asm("griddepcontrol.wait;");', "75")])
def test_an_architecture_that_the_toolkit_and_the_code_allow(project, code, old):
    project.write("k.cu", f"__global__ void f() {{ {code} }}")
    assert_works(project, f"nvcc -cubin k.cu {advised(project, f'nvcc -cubin k.cu -arch=sm_{old}', '-arch')[0]}")


@pytest.mark.parametrize(("outer", "start"), [("", "-DCMAKE"), ("echo Building wheel for k;", "export CMAKE_ARGS")])
def test_cmakes_architectures(project, outer, start):
    # Only a dry run of nvcc: a real project with the CUDA language takes seconds to configure.
    compile_it = "nvcc --dryrun -arch=sm_${CMAKE_CUDA_ARCHITECTURES} -c k.cu COMMAND_ERROR_IS_FATAL ANY"
    project.cmake_project(f"execute_process(COMMAND {compile_it})", languages="NONE")
    line = f"{outer} cmake . -DCMAKE_CUDA_ARCHITECTURES=50 $CMAKE_ARGS"
    command = advised(project, line, start)[-1]
    assert_works(project, f"{command}; {line}" if outer else f"{line} {command}")


@pytest.mark.large
def test_pytorchs_architectures(project):
    python = toolbox.torch_python()
    ask = "from torch.utils.cpp_extension import _get_cuda_arch_flags; assert _get_cuda_arch_flags()"
    assert_mended(project, f"{python} -c '{ask}'", TORCH_CUDA_ARCH_LIST="", CUDA_VISIBLE_DEVICES="")


def test_cmakes_prefix(project):
    project.write("sdk/lib/cmake/Own/OwnConfig.cmake", "")
    project.cmake_project("find_package(Own REQUIRED)", languages="NONE")
    assert_works(project, f"cmake . {advised(project, 'cmake .', '-D')[0].replace('FOLDER', '$PWD/sdk')}")


def test_cmakes_policy_minimum(project):
    project.write("CMakeLists.txt", "cmake_minimum_required(VERSION 2.8)\nproject(p NONE)\n")
    assert_mended(project, f"{need(toolbox.cmake_release('newest'), '`python -m tools.test`')} --fresh .")


@pytest.fixture
def too_new_gcc(project):
    """Gives PATH with a default g++ that the toolkit refuses, and the version that it asks for."""
    for name in ("gcc", "g++"):
        project.script(f"bin/{name}", f'exec {shutil.which(name)} -U__GNUC__ -D__GNUC__=99 "$@"')
        project.script(f"bin/{name}-15", f'exec {shutil.which(name)} "$@"')
    return f"{project / 'bin'}:{os.environ['PATH']}"


@pytest.mark.parametrize("line", ["nvcc", "nvcc -ccbin g++", "echo cpp_extension.py; nvcc -ccbin ${CC:-gcc}"])
def test_a_host_compiler_wins_over_the_builds_own(project, too_new_gcc, line):
    assert_mended(project, f"{line} -E k.cu -o k.ii", PATH=too_new_gcc)


@pytest.mark.large
def test_cmakes_host_compiler(project, too_new_gcc):
    project.cmake_project("")
    assert_mended(project, "rm -rf build; cmake -B build", PATH=too_new_gcc)


@pytest.mark.large
def test_another_toolkit(project):
    project.write("k.cu", "int f(cudaDeviceProp p) { return p.clockRate; }")
    assert_mended(project, "nvcc -ptx k.cu", folder=Path(conda_nvcc()).parents[1])


@pytest.mark.large
def test_cmakes_toolkit(project):
    project.write("k.cu", "int f(cudaDeviceProp p) { return p.clockRate; }")
    project.cmake_project("add_library(k k.cu)")
    (option,) = advised(project, "cmake -B old && cmake --build old", "-DCMAKE")
    option = option.replace("FOLDER", str(Path(conda_nvcc()).parents[1]))
    assert_works(project, f"cmake -B new {option} && cmake --build new")


def test_fewer_jobs(project):
    need_make()
    job = 'case "$$MAKEFLAGS" in *-j2*) ;; *) kill -9 $$$$;; esac'
    project.makefile(f"@{job}")
    assert_works(project, advised(project, "make -j8", "make")[0])


def test_a_submodule(project):
    need("git", "`apt install git`")
    git = {"GIT_CONFIG_GLOBAL": project.write("config", '[user]\nname=a\nemail=a@a\n[protocol "file"]\nallow=always')}
    project.write("inner/cutlass/array.h", "")
    project.write("outer/a.cpp", "#include <cutlass/array.h>\n")
    commit = "git add . && git commit -m a"
    inner, outer = (
        f"cd inner && git init && {commit}",
        f"cd outer && git init && git submodule add ../inner && {commit}",
    )
    assert_works(project, f"({inner}) && ({outer}) && git clone outer copy", **git)
    (command,) = advised(project, "g++ -c copy/a.cpp -Icopy/inner", "git submodule", **git)
    assert_works(project, f"cd copy && {command} && g++ -c a.cpp -Iinner", **git)


def test_the_whole_output(project):
    project.makefile("nvcc -arch=sm_50 -c k.cu")
    (command,) = advised(project, "make 2>&1 | tail -1; false", "make")
    assert "gpu-arch" in shell(project, command).stdout


def test_the_loaders_path(project):
    write_library(project, "old/libcudart.so.11.0", "int cudaFree() { return 0; }")
    project.write("m.c", "int cudaFree(); int main() { return cudaFree(); }")
    project.succeeds("gcc m.c old/libcudart.so.11.0")
    assert_mended(project, "./a.out", folder=project / "old")


def test_an_older_copy_on_the_loaders_path(project):
    write_library(project, "old/libnvJitLink.so.12", "")
    write_library(project, "own/libnvJitLink.so.12", "int __nvJitLinkAddData_12_1() { return 0; }")
    project.write("m.c", "int __nvJitLinkAddData_12_1(); int main() { return __nvJitLinkAddData_12_1(); }")
    project.succeeds(f"gcc m.c own/libnvJitLink.so.12 -Wl,--enable-new-dtags,-rpath,{project / 'own'}")
    assert_mended(project, "./a.out", LD_LIBRARY_PATH=project / "old")


def test_condas_linker(project):
    (project / "compiler_compat").mkdir()
    (project / "compiler_compat/ld").symlink_to(shutil.which("ld"))
    write_library(project, "cuda/lib64/liba.so", "int a() { return 0; }")
    project.write("b.c", "int a(); int b() { return a(); }")
    project.write("m.c", "int b(); int main() { return b(); }")
    project.succeeds("gcc -shared b.c cuda/lib64/liba.so -o libb.so")
    assert_mended(project, "gcc -B compiler_compat/ m.c -L. -lb", CUDA_HOME=project / "cuda")


@pytest.mark.large
def test_a_program_of_ones_own_for_the_gpu_in_the_log(project):
    project.write("k.cu", MAIN)
    project.makefile("", head="k: k.cu\n\tnvcc -gencode arch=compute_75,code=sm_75 k.cu -o k")
    said = "echo 'Device 0: NVIDIA GeForce RTX 5090, compute capability 12.0'; echo 'CUDA error 209'; false"
    rebuild, look = advised(project, f"make && {said}", "nvccfix (run|inspect)")
    assert shell(project, f"{look.replace('FILE', 'k')} --arch 12.0").returncode == 1
    assert_works(project, f"{rebuild.replace('BUILD COMMAND', 'make')} && {NVCCFIX} inspect --arch 12.0 k")


class Python:
    """An empty environment with the real pip, and folders of small wheels in place of PyPI and PyTorch's index."""

    def __init__(self, project):
        self.project = project
        project.succeeds([sys.executable, "-m", "venv", "--without-pip", "env"])
        pip = Path(find_spec("pip").origin).with_name("__pip-runner__.py")
        project.script("env/bin/pip", f'exec "$(dirname "$0")/python" {pip} "$@"')
        self.site = next((project / "env").glob("lib/*/site-packages"))
        self.variables = {
            **{name: "" for name in os.environ if name.startswith("PIP_")},
            "PATH": f"{project / 'env/bin'}:{os.environ['PATH']}",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": (project / "pypi").as_uri(),
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
        }

    def publish(self, name, version, code="", index="pypi", module="", metadata="", is_installed=False):
        stem = f"{name.replace('-', '_')}-{version}"
        files = {
            f"{module or name.replace('-', '_')}/__init__.py": f"__version__ = {version!r}\n{code}\n",
            f"{stem}.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{metadata}\n",
            f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        }
        files[f"{stem}.dist-info/RECORD"] = "".join(f"{file},,\n" for file in [*files, f"{stem}.dist-info/RECORD"])
        with zipfile.ZipFile(self._listed(index, name, f"{stem}-py3-none-any.whl"), "w") as wheel:
            for file, text in files.items():
                wheel.writestr(file, text)
            if is_installed:
                wheel.extractall(self.site)

    def source(self, name, check):
        """Writes a project, and puts its archive on the index."""
        backend = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
        for file, text in {"pyproject.toml": backend, "backend.py": BACKEND, "check.py": check}.items():
            self.project.write(f"source/{file}", text.replace("NAME", name))
        archive = self._listed("pypi", name.replace("_", "-"), f"{name}-1.tar.gz")
        shutil.make_archive(str(archive).removesuffix(".tar.gz"), "gztar", self.project.folder, "source")

    def is_mended(self, line, folder=".", afterwards=""):
        commands = advised(self.project, line, "export|pip (un)?install", **self.variables)
        commands = " && ".join(commands).replace(TORCHS_INDEX, self.project.folder.as_uri())
        self.succeeds(f"(cd {folder} && rm -rf build && {commands.replace('PACKAGE', '.')})")
        self.succeeds(afterwards or line)

    def succeeds(self, line):
        assert_works(self.project, line, **self.variables)

    def _listed(self, index, name, file):
        page = self.project / index / name / "index.html"
        self.project.write(page, f"{page.read_text() if page.exists() else ''}<a href='{file}'>{file}</a>")
        return page.with_name(file)


@pytest.fixture
def python(project):
    return Python(project)


@pytest.mark.parametrize(
    "code",
    [
        "raise AssertionError('Torch not compiled with CUDA enabled')",
        f"{RTX_5090}; raise {NO_KERNEL}",
    ],
    ids=["for the CPU", "for older GPUs"],
)
def test_pytorchs_build_replaces_a_later_release(python, code):
    python.publish("torch", "2.14.1", code, is_installed=True)
    python.publish("torch", "2.11.0+cu128", index="cu128")
    python.is_mended("python -c 'import torch'")


def test_torchvision_with_its_pytorch(python):
    check = (
        "import torch\nif torch.__version__ != '2.6': raise RuntimeError('operator torchvision::nms does not exist')"
    )
    python.publish("torch", "2.6")
    python.publish("torch", "2.7", is_installed=True)
    python.publish("torchvision", "0.21", check, metadata="Requires-Dist: torch==2.6", is_installed=True)
    python.is_mended("python -c 'import torchvision'")


def test_a_later_release_for_a_new_gpu(python):
    python.publish("vllm", "0.7", f"{RTX_5090}; raise {NO_KERNEL}", is_installed=True)
    python.publish("vllm", "0.9")
    python.is_mended("python -c 'import vllm'")


def test_a_packages_own_cuda_libraries(python):
    code = "import importlib.util\nif not importlib.util.find_spec('cudnn'): raise OSError('Unable to load cuDNN')"
    extra = 'Provides-Extra: cuda12\nRequires-Dist: cudnn; extra == "cuda12"'
    python.publish("jax", "0.6", code, metadata=extra, is_installed=True)
    python.publish("cudnn", "9")
    python.is_mended("python -c 'import jax'")


@pytest.mark.large
def test_two_builds_in_one_folder(python):
    code = "raise ValueError(\"['CUDAExecutionProvider'] does not contain a subset of available providers\")"
    python.publish("onnxruntime-gpu", "1", module="onnxruntime", is_installed=True)
    python.publish("onnxruntime", "1", code, is_installed=True)
    python.is_mended("python -c 'import onnxruntime'")


@pytest.mark.large
def test_pytorchs_own_index(python):
    python.publish("torch", "2.7.0")
    python.publish("torch", "2.7.0+cu128", index="cu128")
    line = "pip install torch==2.7.0+cu128"
    (option,) = advised(python.project, line, "--extra", **python.variables)
    python.succeeds(f"{line} {option.replace(TORCHS_INDEX, python.project.folder.as_uri())}")


def test_an_older_setuptools(python):
    python.publish("setuptools", "80", module="pkg_resources")
    python.publish("setuptools", "82", is_installed=True)
    python.is_mended("python -c 'import pkg_resources'")


def test_a_build_from_source_passes_over_the_wheel_that_failed(python):
    python.publish("torch", "2.7", is_installed=True)
    python.publish("flash-attn", "1", f"raise {OTHER_TORCH}", is_installed=True)
    python.source("flash_attn", "assert TORCH == '2.7'")
    python.is_mended("python -c 'import flash_attn'")


@pytest.mark.parametrize(
    "check",
    [
        f"if TORCH != '2.7':\n raise {OTHER_TORCH}",
        "if not CUDA: raise RuntimeError('Not compiled with GPU support')",
    ],
    ids=["another PyTorch", "no CUDA"],
)
def test_a_build_in_its_source_folder(python, check):
    python.publish("torch", "2.7", is_installed=True)
    python.publish("ops", "1", f"TORCH, CUDA = '2.6', None\n{check}", is_installed=True)
    python.source("ops", check)
    python.is_mended("python -c 'import ops'", folder="source")


def test_a_build_for_the_gpu_in_the_log(python):
    check = f"{RTX_5090}\nif ARCH != '12.0': raise {NO_KERNEL}"
    python.publish("torch", "2.7", is_installed=True)
    python.publish("mmcv", "1", f"ARCH = '8.6'\n{check}", is_installed=True)
    python.source("mmcv", check)
    python.is_mended("python -c 'import mmcv'")


@pytest.mark.large
def test_no_build_isolation(python):
    python.publish("torch", "2.7", is_installed=True)
    python.source("ops", "")
    python.is_mended("pip install ./source", folder="source", afterwards="python -c 'import ops'")


# The start of each kind of command that is run above, or in the tests of nvccfix's own commands.
TRIED = (
    r"export (CPATH|LIBRARY_PATH|LD_LIBRARY_PATH|PATH|CUDA_HOME|CUDAHOSTCXX|CC|NVCC_APPEND_FLAGS|FORCE_CUDA|CMAKE_ARGS"
    r"|TORCH_CUDA_ARCH_LIST|CMAKE_POLICY_VERSION_MINIMUM)=|unset LD_LIBRARY_PATH|(uv )?pip (un)?install |make|git "
    r"|-[DLl]\S|-(arch|std|Xcompiler|Xlinker|ccbin)|--options-file|#include|nvccfix |.* \| nvccfix explain"
)
# These need root, conda's channels, Windows or a GPU, or only set a number that another tool reads.
NOT_TRIED = (
    r"(apt|conda|winget) install|systemctl|ldconfig|nvidia-smi|--gpus|pip debug|set |\$env:|where |cmake -B|/Zc"
    r"|os\.add_dll|python_embeded|onnxruntime\.preload|export (MAX_JOBS|CUDA_COMPUTE_CAP)|-j |--disable"
)


def test_no_kind_of_command_is_overlooked():
    examples = [each.example for name in FAULTS for each in load_fault(name).SIGNATURES]
    advice = [cause["advice"] for log in [*examples, *(row[0] for row in FITTED_ADVICE)] for cause in explain(log)]
    commands = {command for text in advice for command in re.findall(r"`([^`]*)`", text) if " " in command}
    assert [command for command in commands if not re.match(f"{TRIED}|{NOT_TRIED}", command)] == []
