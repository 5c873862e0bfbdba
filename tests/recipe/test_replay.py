"""A rescue with a download, replayed elsewhere: by another user, and as the manual shows it."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from nvccfix._replay.reading import parse_saved
from tests.support import KERNEL, Project, need, need_make
from tests.toolchain.machines import Machine, add_library
from tests.toolchain.mirror import Mirror
from tools import toolbox

MAIN = """\
#include <cuda_runtime_api.h>
#include <curand.h>
#include <stdio.h>
int main() { printf("%d", curandGetVersion()); }
int speed(cudaDeviceProp *p) { return p->clockRate; }
"""
MAKEFILE = """\
FLAGS = -arch=sm_70
app: main.o k.o
\tnvcc main.o k.o -lcurand -o app
main.o: main.cpp
\tnvcc -c main.cpp -o main.o
k.o: k.cu
\tnvcc $(FLAGS) -c k.cu -o k.o
clean:
\trm -f *.o app
"""
CMAKE = """\
cmake_minimum_required(VERSION 3.20)
set(CMAKE_CUDA_ARCHITECTURES 70)
project(p CXX CUDA)
find_package(CUDAToolkit REQUIRED)
add_executable(app main.cpp k.cu)
target_link_libraries(app CUDA::curand CUDA::cudart_static)
set_target_properties(app PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR})
"""
SETUP = """\
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

class WithNvcc(build_ext):
    def run(self):
        self.spawn("nvcc -c main.cpp -o main.o".split())
        self.spawn("nvcc -arch=sm_70 -c k.cu -o k.o".split())
        self.spawn("nvcc main.o k.o -lcurand -o app".split())

setup(name="p", version="1", py_modules=[], ext_modules=[Extension("p", [])], cmdclass={"build_ext": WithNvcc})
"""
PIP = f"{sys.executable} -m pip wheel --no-index --no-build-isolation --no-cache-dir ."
KINDS = {
    "make": ("Makefile", MAKEFILE, ["make"]),
    "cmake": ("CMakeLists.txt", CMAKE, ["cmake -B build -G Ninja", "cmake --build build"]),
    "pip": ("setup.py", SETUP, [PIP]),
}
PAGE = (toolbox.ROOT / "docs/recipes.md").read_text()


class World:
    """A machine whose toolkit lacks cuRAND, a mirror that has it, and a folder that every user can enter."""

    def __init__(self, folder, monkeypatch):
        need_make()
        self.folder, self.mirror = folder, Mirror()
        self.machine = Machine(Project(folder / "world"), monkeypatch)
        self.machine.toolkit()
        self.offer("10.1", answer=7)

    def offer(self, version, answer):
        add_library(root := self.folder / f"curand-{version}", "curand", 13, answer)
        files = {f"nvidia/cu13/{path.relative_to(root)}": path.read_bytes() for path in root.glob("*/*")}
        self.mirror.wheel("nvidia-curand", version, files)
        self.mirror.wheel("cuda-toolkit", "13.0.0", requires=["nvidia-curand==10.*"])

    def user(self, name, **variables):
        """The variables of a user with an empty home."""
        (home := self.folder / "homes" / name).mkdir(parents=True)
        own = {"HOME": home, "TMPDIR": home, "XDG_CACHE_HOME": home / "cache", "XDG_DATA_HOME": home / "data"}
        return {**self.mirror.variables(home), **own, "PIP_EXTRA_INDEX_URL": "", **variables}

    def checkout(self, name, kind="make", recipe=None):
        project = Project(self.folder / name)
        project.write("main.cpp", MAIN)
        project.write("k.cu", KERNEL)
        project.write(*KINDS[kind][:2])
        if recipe:
            shutil.copy(recipe, project.folder)
        return project


@pytest.fixture
def world(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        made = World(Path(folder), monkeypatch)
        yield made
        made.mirror.close()


def as_another_user_offline(*folders):
    """Gives the words before a command. Only root can be another user, who must be able to read Python and nvccfix."""
    if os.geteuid():
        return []
    subprocess.run(["chown", "-R", "65534:65534", *folders], check=True)
    no_network = ["unshare", "--net"] if not subprocess.run(["unshare", "--net", "true"]).returncode else []
    identity = [need("setpriv", "`apt install util-linux`"), "--reuid=65534", "--regid=65534", "--clear-groups"]
    if subprocess.run([*identity, "env", sys.executable, "-c", "import nvccfix"], capture_output=True).returncode:
        identity += ["--securebits=+no_setuid_fixup", "--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    return [*no_network, *identity]


def commands(project):
    """The last command for each of the project's files, less the folders that differ between users."""
    lines = [" ".join(entry["argv"]) for entry in project.logged("log")]
    found = {tuple(re.findall(r"\b(?:main|k)\.(?:cpp|cu|o)\b", line)): line for line in lines if "cmTC_" not in line}
    found.pop((), None)
    if (project / "build/build.ninja").exists():  # the folder itself holds the host compiler's cures
        found["ninja"] = project.succeeds("ninja -C build -t commands").stdout
        found |= {path.name: path.read_text() for path in project.folder.glob("build/.nvccfix-build/*-flags")}
    folders = rf"/[^ :,=\"]*/views/cuda-13.0-\w+|{project.folder}|[0-9a-f]{{20}}/nvccfix"
    return {name: re.sub(folders, "FOLDER", text) for name, text in found.items()}


@pytest.mark.large
@pytest.mark.parametrize("kind", ["make", *(pytest.param(kind, marks=pytest.mark.large) for kind in ("cmake", "pip"))])
def test_another_user_replays_it_offline_from_a_read_only_store(world, kind):
    first, saver, steps = world.checkout("first", kind), world.user("saver"), KINDS[kind][2]
    assert any(first.run(step, **saver).returncode for step in steps)
    shutil.rmtree(first / "build", ignore_errors=True)
    (first / "main.o").unlink(missing_ok=True)
    said = "".join(first.succeeds(f"nvccfix run --fetch --log log -- {step}", **saver).stderr for step in steps)
    assert "attempt 2" in said
    if kind == "cmake":  # Ninja has compiled k.cu before the last cure, which does not make it stale
        first.succeeds("nvccfix run --log log -- cmake --build build --clean-first", **saver)
    first.succeeds("nvccfix save", **saver)
    text = (first / "nvccfix.toml").read_text()
    assert re.search(r'"nvidia-curand 10\.1 sha256:[0-9a-f]{64}"', text)
    assert re.search(rf"# - {KINDS[kind][0]}:\d: CUDA 13.0 no longer builds for sm_70", text)
    assert "/" not in text
    shutil.rmtree(saver["HOME"])

    world.offer("10.2", answer=8)
    store = world.folder / "store"
    first.succeeds("nvccfix toolchains fetch", **world.user("owner", NVCCFIX_STORE=store))
    subprocess.run(["chmod", "-R", "a-w", store], check=True)
    world.mirror.requests.clear()

    second, user = world.checkout("second", kind, first / "nvccfix.toml"), world.user("other", NVCCFIX_STORE=store)
    start = as_another_user_offline(second.folder, user["HOME"])
    for step in steps:
        said = second.succeeds([*start, "nvccfix", "run", "--log", "log", "--", *step.split()], **user).stderr
        assert "succeeded in 1 attempt" in said
    assert commands(second) == commands(first)
    assert (len(commands(second)) > 1, world.mirror.requests) == (True, [])
    assert f"{store}/views/" in said
    shutil.rmtree(user["HOME"])
    assert second.succeeds([*start, "./app"]).stdout == "7"


@pytest.mark.large
def test_a_pin_is_not_met_by_another_download(world):
    first, saver = world.checkout("first"), world.user("saver")
    first.makefile("g++ -include curand.h -include stdio.h main.cpp -lcurand -o app")
    first.write("main.cpp", 'int main() { printf("%d", curandGetVersion()); }')
    first.succeeds("sh -c 'nvccfix run --fetch -- make && nvccfix save r.toml'", **saver)
    world.offer("10.2", answer=8)
    store = world.folder / "store"
    other = world.user("other", NVCCFIX_STORE=store)
    first.succeeds("nvccfix toolchains fetch curand", **other)
    first.fails("nvccfix run --recipe r.toml -- make", "can download the pinned download of cuRAND", **other)
    for options in ("--fetch --recipe r.toml", ""):  # the pin is remembered
        first.succeeds(f"nvccfix run {options} -- make", **other)
        assert first.succeeds("./app").stdout == "7"

    shutil.rmtree(store / "views")
    subprocess.run(["chmod", "-R", "a-w", store], check=True)
    user = world.user("reader", NVCCFIX_STORE=store)
    start = as_another_user_offline(first.folder, user["HOME"])
    said = first.succeeds([*start, "nvccfix", "run", "--recipe", "r.toml", "--", "make"], **user).stderr
    assert (f"from {store}/fetched/curand-13.0-2/" in said, "keep that folder" in said) == (True, False), said


@pytest.mark.large
def test_another_projects_toolkit_is_not_offered(project, monkeypatch):
    machine = Machine(project, monkeypatch)
    root = machine.fetched("toolkit", (13, 0))
    shutil.copytree(machine.toolkit(on_path=False), root, symlinks=True)
    record = root.parent.parent / "fetched.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"program": "nvidia/cu13/bin/nvcc"}))
    project.makefile("(command -v nvcc || echo none) > found")
    machine.builds("sh", "-c", "make")
    assert (project / "found").read_text() == "none\n"
    project.makefile("nvcc -c k.cu")
    assert "attempt 2: wrong-toolkit" in machine.builds("make")


def blocks(heading, language="sh"):
    section = PAGE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return re.findall(rf"(?s)```{language}\n(.*?)```", section)


def as_script(dockerfile, context):
    """Does what Docker would, in this file system."""
    forms = {"ENV": "export {}", "WORKDIR": "mkdir -p {0}; cd {0}", "COPY": f"cp -r {context}/{{}}", "RUN": "{}"}
    lines = (line.partition(" ") for line in dockerfile.splitlines())
    return "\n".join(forms[word].format(rest) for word, _, rest in lines)


@pytest.mark.large
def test_the_manuals_commands(world):
    def types(script, project, user):
        script = re.sub(r"(?<=[= ])/(opt|shared|src)\b", rf"{world.folder}/\1", script)
        return project.succeeds(["sh", "-ec", script], **world.user(user)).stderr

    first = world.checkout("first")
    types(*blocks("For a maintainer"), first, "maintainer")
    recipe = first / "nvccfix.toml"
    assert recipe.read_text().startswith(*blocks("For a maintainer", "toml"))

    colleague = world.checkout("colleague", recipe=recipe)
    said = [types(*blocks("For a colleague"), colleague, "colleague")]
    context = world.checkout("context", recipe=recipe)
    said.append(types(as_script(*blocks("In a Dockerfile", "dockerfile"), context.folder), context, "image"))
    cluster, (fill, job) = world.checkout("cluster", recipe=recipe), blocks("On a cluster")
    types(fill, cluster, "login")
    world.mirror.requests.clear()
    said.append(types(job, cluster, "job"))
    assert (["succeeded in 1 attempt" in each for each in said], world.mirror.requests) == ([True] * 3, [])
    for folder in ("colleague", "src", "cluster"):
        assert first.succeeds([world.folder / folder / "app"]).stdout == "7"


def test_the_manuals_recipes_are_valid():
    recipes = [parse_saved(text, "page") for text in re.findall(r"(?s)```toml\n(.*?)```", PAGE)]
    assert [len(saved.recipe.needs) for saved in recipes] == [2, 1]
