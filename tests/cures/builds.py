"""A build as a cure sees it."""

import os
import shutil

from nvccfix._base.settings import Settings
from nvccfix._cures.cure import Build


def build_in(project, changes=(), output="", **environment):
    for change in changes:
        environment.update(change.variables)
    folder, nvcc = str(project.folder), shutil.which("nvcc")
    return Build(["make"], "make", folder, {**os.environ, **environment}, Settings({}), "", nvcc, changes, output)
