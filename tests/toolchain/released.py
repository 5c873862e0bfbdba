"""The released nvccfix, from the repository's history, which makes the folders and downloads that must last."""

import sys

from tests.support import need
from tools.toolbox import ROOT

RELEASE = "cce4369"


def released_python(project):
    """The start of a command whose Python imports that release."""
    need("git", "`apt install git`")
    if project.run(["git", "-C", ROOT, "cat-file", "-e", RELEASE]).returncode:
        need(f"commit-{RELEASE}", "a clone with its history")
    install = project / "released"
    if not install.exists():
        install.mkdir()
        project.succeeds(["git", "-C", ROOT, "archive", "-o", install / "all.tar", RELEASE, "wrapper", "cmake"])
        project.succeeds(["tar", "-xf", install / "all.tar", "-C", install])
    return ["env", f"PYTHONPATH={install / 'wrapper'}", sys.executable]


def released_nvccfix(project):
    return [*released_python(project), "-m", "nvccfix"]
