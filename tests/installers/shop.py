"""An index in a folder with two tiny PyTorchs, packages to build, and an environment for the real pip and uv."""

import ensurepip
import json
import shutil
import sys
import tarfile
import zipfile
from importlib import metadata
from pathlib import Path

import pip

from tests.support import NVCCFIX, words_of

OLD, NEW = "2.13.0", "2.14.1"
USES_TORCH = "import torch\nFACT = torch.__version__\n"


def write_wheel(folder, name, version, files, requires=()):
    info, path = f"{name}-{version}.dist-info", Path(folder, f"{name}-{version}-py3-none-any.whl")
    lines = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {each}" for each in requires)]
    files = {
        **files,
        f"{info}/METADATA": "\n".join(["Metadata-Version: 2.1", *lines, ""]),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{member},,\n" for member in [*files, f"{info}/RECORD"])
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as wheel:
        for member, content in files.items():
            wheel.writestr(member, content)
    return path


def write_torch(folder, version, files=None):
    """Like the real one, it cannot be imported without a package that it depends on."""
    sources = {
        "torch/__init__.py": "import filelock\nfrom torch.version import __version__\n",
        "torch/version.py": f"__version__ = '{version}'\ncuda = '13.0'\n",
    }
    write_wheel(folder, "filelock", "1", {"filelock.py": ""})
    return write_wheel(folder, "torch", version, sources | (files or {}), ["filelock"])


def write_package(folder, script, log, requires=(), dependencies=()):
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).with_name("backend.py"), folder)
    (folder / "script.py").write_text(script)
    (folder / "about.json").write_text(json.dumps({"name": folder.name, "dependencies": dependencies, "log": str(log)}))
    system = f'requires = {json.dumps(requires)}\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    (folder / "pyproject.toml").write_text(f"[build-system]\n{system}")


class Shop:
    """`installer` is the start of a command that installs into `env`."""

    def __init__(self, project, monkeypatch, installer="pip"):
        self.project = project
        self.python = project / "env/bin/python"
        self.installer = {"pip": f"{self.python} -m pip install", "uv": "uv pip install"}[installer]
        project.succeeds([sys.executable, "-m", "venv", "--without-pip", "env"])
        (self.site,) = project.folder.glob("env/lib/*/site-packages")
        (self.site / "pip").symlink_to(pip.__path__[0])
        for version in (OLD, NEW):
            write_torch(project / "index", version)
        project.write("settings/uv/uv.toml", f'no-index = true\nfind-links = ["{project / "index"}"]\n')
        for name in ("PIP_NO_CACHE_DIR", "PIP_CONSTRAINT", "UV_NO_CACHE", "CONDA_PREFIX", "TORCH_CUDA_ARCH_LIST"):
            monkeypatch.delenv(name, raising=False)
        for name, value in {
            "PIP_CONFIG_FILE": "/dev/null",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": project / "index",
            "PIP_CACHE_DIR": project / "caches/pip",
            "UV_CACHE_DIR": project / "caches/uv",
            "UV_PYTHON_DOWNLOADS": "never",
            "XDG_CONFIG_HOME": project / "settings",
            "XDG_DATA_HOME": project / "data",
            "VIRTUAL_ENV": project / "env",
        }.items():
            monkeypatch.setenv(name, str(value))

    def take_bundled_pip(self):
        """Puts in place of the newest pip the one that comes with this Python."""
        (self.site / "pip").unlink()
        with zipfile.ZipFile(next(Path(ensurepip.__file__).parent.glob("_bundled/pip-*.whl"))) as wheel:
            wheel.extractall(self.site)

    def offer_installed(self, name):
        """Puts a package of the tests' own Python into the index."""
        found = metadata.distribution(name)
        files = {
            str(path): path.read_binary() for path in found.files if path.parts[0] != ".." and path.suffix != ".pyc"
        }
        write_wheel(self.project / "index", name, found.version, files)

    def has(self, *packages):
        self.project.succeeds(["uv", "pip", "install", *packages])

    def remove(self, name):
        self.project.succeeds(["uv", "pip", "uninstall", name])

    def folder(self, name, script="", **about):
        write_package(self.project / name, script, self.project / "builds", **about)

    def sdist(self, name, script="", **about):
        self.folder(f"sources/{name}", script, **about)
        self.project.write(f"sources/{name}/PKG-INFO", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        with tarfile.open(self.project / f"index/{name}-1.tar.gz", "w:gz") as archive:
            archive.add(self.project / f"sources/{name}", f"{name}-1")

    def plain(self, what):
        return self.project.run(f"{self.installer} {what}")

    def line(self, what, options=""):
        return [NVCCFIX, "run", *words_of(options), "--", *words_of(f"{self.installer} {what}")]

    def installs(self, what, options="", **variables):
        """Gives all that was printed."""
        done = self.project.succeeds(self.line(what, options), **variables)
        assert "internal error" not in done.stderr
        return done.stdout + done.stderr

    def fails(self, line, message):
        done = self.project.run(line)
        assert done.returncode
        assert message in done.stderr
        assert "internal error" not in done.stderr
        return done.stderr

    def fact(self, name, environment="env"):
        return self.project.succeeds([f"{environment}/bin/python", "-I", "-c", f"import {name}"]).stdout.strip()

    def builds(self):
        """Lists the wheels that were built since it was last asked."""
        path = self.project / "builds"
        names = sorted(path.read_text().split()) if path.exists() else []
        path.write_text("")
        return names

    def installed(self, environment="env"):
        return sorted(path.stem for path in self.project.folder.glob(f"{environment}/lib/*/site-packages/*.dist-info"))
