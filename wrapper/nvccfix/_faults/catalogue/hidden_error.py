"""The log shows only an after-effect, and not the error itself.

**Cause.** The error is further up, went to another stream, or was kept back by pip or PyTorch.

**What to do.** Build again with one job and all output, and give that to `nvccfix explain`.
"""

from nvccfix._faults.facts import PYTHON_TOOLS
from nvccfix._faults.signature import Evidence, Signature, Weight


def _get_the_error(evidence: Evidence) -> str:
    log = evidence.log
    if log.under_run:
        return "Build again with one job and the tool's verbose option, so that it shows what failed."
    if log.tool in PYTHON_TOOLS:
        command = "pip install -v PACKAGE"
    elif log.uses_cmake:
        command = "cmake --build build --verbose"
    else:
        command = {"make": "make", "cargo": "cargo build -vv"}.get(log.tool, "BUILD COMMAND")
    return f"Get all of the output: `{command} 2>&1 | nvccfix explain`."


SIGNATURES = (
    Signature(
        "g++: error: /src/build/temp.linux-x86_64-3.8/ops/iou3d_cpu.o: No such file or directory",
        (
            r"(error: |cannot find )\S+\.o: no such file",
            r"no such file or directory: '\S+\.o\b",
            r"lnk1(181|104): .*\.o(bj)?\b",
            r"torch_extensions/\S+\.so: cannot open shared object",
        ),
        meaning="A file was never compiled, and its error is not in this log. Editing PyTorch's `ninja -v` into "
        "`ninja --version` has this effect.",
        advice=lambda e: f"Undo any such edit, and delete the build folder. {_get_the_error(e)}",
        weight=Weight.AFTER_EFFECT,
    ),
    Signature(
        "RuntimeError: Error compiling objects for extension",
        (
            r"error compiling objects for ext",
            r"error building extension",
            r"ninja build failed",
            r"see root cause above",
            r"build stopped: subcommand failed",
            r"command .*returned non-zero exit status",
            r"calledprocesserror",
            r"]' returned non-zero exit status",
            r"error: command .*failed with (exit|error) (code|status)",
            r"command errored out with exit status",
            r"\b(command|pip|build)\b.*failed with error code \d",
            r"error: (subprocess-exited-with-error|legacy-install-failure|metadata-generation-failed|failed-wheel)",
            r"did not run successfully",
            r"failed building (wheel|editable)",
            r"(could not|failed to) build (installable )?wheels",
            r"^(× )?failed to build \S+$",
            r"the build backend returned an error",
            r"\*\*\* \[.*error \d",
            r"recipe for target .*failed",
            r"^failed: ",
            r"ld returned \d exit status",
            r"linker command failed with exit code",
            r"\blnk1120: ",
            r"error msb(3721|3073|6006|8066)",
            r"^error generating",
            r"errors? detected in the compilation of",
            r"ptx assembly aborted due to errors",
            r"configuring incomplete, errors occurred",
            r"cmake (build|configuration) failed",
            r"^command failed: ",
            r"command exited with status",
            r"^error limit reached",
            r"(build|rebuild all): \d+ succeeded, [1-9]\d* failed",
            r"error when running cmake",
            r"failed to run custom build command",
            r"nvcc error while (compiling|executing)",
            r"^error: (build|compilation|pip) failed\.?$",
            r"error: could not compile",
            r"condaenvexception: pip failed",
            r"object has no attribute 'ds_opt_",
            r"^-*\s?build failed\.?$",
            r"nvrtc_error_compilation",
            r"(cmake exited with|command did not execute successfully)",
            r"failed to solve: ",
            r"failed with: build_failed",
            r"setting up pytorch plugin.*failed",
            r"failed to (build|compile) (the )?(cuda|custom|c\+\+) (kernel|extension|op)",
            r"building (wheel|editable) for \S+ \(\S+\)(: finished with status 'error| \.\.\. error)",
            r"running setup\.py \w+ for \S+(: finished with status 'error| \.\.\. error)",
            r"failed to build '\S+ when",
            r"^compilation terminated\.?$",
            r"waiting for unfinished jobs",
            r"fatal error u1077",
            r"error: linking with \S+ failed",
            r"(nvcc|nvrtc|cuda|kernel|jit) (compilation|preprocessing) (of \S+ )?failed",
            r"failed checking for nvcc",  # FFmpeg, which keeps the error in config.log
            r"^target //\S+ failed to build",  # Bazel
            r"build did not complete successfully",
            r"builder (for \S+ )?failed with exit code",  # Nix
            r"a failure occurred in build\(\)",  # makepkg
            r"returned a non-zero code: \d",  # Docker
            r"process didn't exit successfully",
            r"^call stack \(most recent call first\):(?=~cmakedetermine\w*compiler)",
        ),
        meaning="This line only says that a step failed, and no line above it says why.",
        advice=_get_the_error,
        weight=Weight.AFTER_EFFECT,
    ),
)
