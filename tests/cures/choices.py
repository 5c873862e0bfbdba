"""Machines whose toolkits only tell their release, so that choosing one takes no compile."""

import os
import sys
from dataclasses import replace

from nvccfix._base.settings import Settings
from nvccfix._cures.cure import Build
from nvccfix._providers.provide import provide
from nvccfix._recipe.recipe import Recipe
from nvccfix._toolchain import search
from tests.toolchain.machines import Machine, add_headers


def show_gpu(machine, capability, driver):
    """Gives the machine an nvidia-smi, as `show_gpu(machine, "8.6", "12.2")`."""
    heading = f"| Driver Version: 535.1  CUDA Version: {driver} |"
    script = machine.project.script(
        "gpu/nvidia-smi", f'case "$1" in --query*) echo {capability};; *) echo "{heading}";; esac'
    )
    machine.on_path(script.parent)


class Choices(Machine):
    def __init__(self, project, monkeypatch):
        super().__init__(project, monkeypatch)
        self._roots = []
        monkeypatch.setattr(search, "usual_roots", lambda: self._roots)

    def install(self, *releases):
        """The first is the one that builds take by themselves."""
        for release in releases:
            root = self.folder / f"cuda-{release}"
            self.project.script(root / "bin/nvcc", f'[ "$1" = --version ] && echo "release {release}, V{release}.1"; :')
            self.project.write(root / "bin/nvcc.profile", "")
            add_headers(root, tuple(map(int, release.split("."))))
            for name in ("nvvm/bin/cicc", "lib64/libcudart.so", "lib64/libcudart_static.a", "include/thrust/version.h"):
                self.project.write(root / name, "")
            self._roots.append(str(root))

    def build(self, needs=(), **settings):
        nvcc = f"{self._roots[0]}/bin/nvcc"
        chosen = Settings({f"NVCCFIX_{name.upper()}": value for name, value in settings.items()})
        build = Build(["make"], str(self.project.folder), os.environ, chosen, nvcc=nvcc, own_nvcc=nvcc)
        return replace(build, python=sys.executable, recipe=Recipe().adding(needs))

    def meet(self, *needs, **settings):
        """Gives the release that the build gets, and the conditions."""
        build = self.build(needs, **settings)
        conditions = provide(build)
        return replace(build, nvcc=conditions.nvcc or build.nvcc).cuda, conditions
