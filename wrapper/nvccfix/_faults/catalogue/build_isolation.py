"""pip or uv built the package in a fresh environment, without the PyTorch that you installed.

**Cause.** setup.py imports PyTorch, but the project does not declare it as a build requirement; or it does, and the
isolated build got another PyTorch, often one without CUDA.

**What to do.** Install PyTorch first, and add `--no-build-isolation`.
"""

import re

from nvccfix._base.messages import RUN
from nvccfix._faults.advice import advised_install
from nvccfix._faults.knowledge import is_among
from nvccfix._faults.signature import Evidence, Signature, given
from nvccfix._faults.symptoms import MISSING_MODULE

_ISOLATED = (
    *(r"pip-build-env", r"getting requirements to build", r"get_requires_for_build", r"builds-v\d", r"build_meta\.py"),
    *(r"the build backend returned an error", r"no-build-isolation", r"installing build dependencies"),
    r"_in_process\.py",
)
_OF_SETUP = "packaging numpy psutil wheel Cython pybind11 ninja pip setuptools* torchvision"


def _is_hidden_module(evidence: Evidence) -> bool:
    log, module = evidence.log, evidence.facts.module.partition(".")[0]
    if module == "torch":
        # A traceback through some other script means that PyTorch is simply not installed.
        return log.has(*_ISOLATED, r"setup\.py", r"<string>") or not log.has(r"file '")
    if evidence.says("warning"):
        return False
    if is_among(module, _OF_SETUP):
        return log.has(*_ISOLATED)
    # At that step only setup.py has run. No option brings back what Python or setuptools dropped, and CMake is a tool.
    is_package = evidence.facts.module == module and not is_among(
        module, "_* distutils imp pkg_resources cmake skbuild"
    )
    return is_package and log.has(r"getting requirements to build \w+ did not run", r"in get_requires_for_build")


def _advice(evidence: Evidence) -> str:
    module = evidence.facts.module.partition(".")[0]
    return (
        f"Install {module} if you have not, and build with {advised_install(evidence, '--no-build-isolation PACKAGE')}."
    )


SIGNATURES = (
    Signature(
        '  File "<pip-setuptools-caller>", line 34, in <module>\n'
        '  File "/src/.eggs/setuptools_scm-10.3.4-py3.11.egg/setuptools_scm/__init__.py", line 8, in <module>\n'
        "ModuleNotFoundError: No module named 'vcs_versioning'",
        MISSING_MODULE,
        meaning="This pip has left `setup_requires` to setuptools, which fetched one of them without what it needs.",
        advice=lambda e: f"Have pip install them: {advised_install(e, '--use-pep517 PACKAGE')}.",
        repair=RUN,
        when=lambda e: (
            re.search(r"[/\\]\.eggs[/\\]", e.log.page.around(e.place, 3, 0))
            and e.log.has("pip-setuptools-caller")
            and e.given(module="", program="setup_requires")
        ),
    ),
    Signature(
        "ModuleNotFoundError: No module named 'torch'",
        MISSING_MODULE,
        meaning="setup.py imports {module}, which an isolated build cannot see even where it is installed.",
        advice=_advice,
        repair=lambda e: RUN if e.facts.module.partition(".")[0] == "torch" else "",
        when=_is_hidden_module,
    ),
    Signature(
        "Building cuda extension requires PyTorch(>=1.13.0) been installed, please install PyTorch first!",
        (
            r"install (py)?torch (first|before)",
            r"requires (py)?torch\S* (to be|been|being) installed",
            r"unable to import torch, pre-compiling ops~(getting req|end of output)",
            r"unable to pre-compile ops without torch",
            r"(py)?torch (is )?(not installed|not found|must be installed|is required)~(getting req|end of output)",
        ),
        meaning="setup.py needs PyTorch, which an isolated build cannot see even where it is installed.",
        advice=_advice,
        repair=RUN,
        when=given(module="torch"),
    ),
    Signature(
        '  File "C:\\Temp\\pip-build-env-a1\\overlay\\Lib\\site-packages\\torch\\utils\\cpp_extension.py", line 2416\n'
        "OSError: CUDA_HOME environment variable is not set.",
        (r"cuda_home environment variable is not set", r"mismatches the version that"),
        meaning="The isolated build installed a PyTorch of its own, which has no CUDA or another version than yours.",
        advice=_advice,
        repair=RUN,
        # PyPI's PyTorch for Linux has CUDA, so there the message about CUDA_HOME means what it says.
        when=lambda e: (
            e.log.has(r"(pip-build-env|builds-v\d)\S*site-packages[/\\]+torch[/\\]")
            and (e.log.windows or e.says("mismatches"))
            and e.given(module="torch")
        ),
    ),
)
