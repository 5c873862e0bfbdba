"""One module for each fault. docs/architecture.md tells how to add one.

A module has a docstring (the user's page), `SIGNATURES` (how the fault looks in a log) and, unless it is only
explained, `repair(command, context)`, which yields findings and changes nothing.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from types import ModuleType

    from nvccfix._command.model import Argument, Command, Edits
    from nvccfix._settings import Settings
    from nvccfix._toolchain import Toolchain

ANYWHERE, ON_LINUX, ON_WINDOWS, EXPLAINED_ONLY = "Linux and Windows", "Linux", "Windows", "explained only"

# In the order they run: first those that make the words right, then those that read the words' meaning.
RULES = {
    "options-file": ANYWHERE,
    "debug-fastlink": ANYWHERE,
    "msvc-flag": ON_WINDOWS,
    "stray-argument": ANYWHERE,
    "include-backslash": ANYWHERE,
    "split-comma": ANYWHERE,
    "gnu-flag": ON_LINUX,
    "cxx-standard": ANYWHERE,
    "duplicate-option": ANYWHERE,
    "gpu-arch": ANYWHERE,
    "host-compiler": ANYWHERE,
    "msvc-preprocessor": ON_WINDOWS,
    "runtime-checks": ON_WINDOWS,
    "shadowed-header": ANYWHERE,
    "missing-define": ANYWHERE,
    "wheel-toolkit": ON_LINUX,
    "wrong-toolkit": EXPLAINED_ONLY,
    "no-cuda-toolset": EXPLAINED_ONLY,
    "glibc-math": EXPLAINED_ONLY,
    "length-limit": EXPLAINED_ONLY,
    "out-of-memory": EXPLAINED_ONLY,
    "compiler-crash": EXPLAINED_ONLY,
    "bigobj": EXPLAINED_ONLY,
    "cccl-include": EXPLAINED_ONLY,
    "linker-size": EXPLAINED_ONLY,
}


def load(name: str) -> ModuleType:
    # importlib.import_module would bring `warnings` into every compile.
    return __import__(f"{__name__}.{name.replace('-', '_')}", fromlist=["SIGNATURES"])


def repairing_rules(windows: bool) -> list[tuple[str, Callable[[Command, Context], Iterable[Finding]]]]:
    scopes = (ANYWHERE, ON_WINDOWS if windows else ON_LINUX)
    return [(name, load(name).repair) for name, scope in RULES.items() if scope in scopes]


class Context:
    def __init__(self, settings: Settings, toolchain: Toolchain) -> None:
        self.settings = settings
        self.toolchain = toolchain


class Finding:
    """A fault, with the edits that repair it if there are any.

    `announce` is for a repair that changes the result, and for an unrepaired fault that is sure to fail the command.
    """

    rule = ""  # the engine fills it in

    def __init__(
        self,
        message: str,
        edits: Edits | None = None,
        added: Sequence[Argument] = (),
        environment: Mapping[str, str] | None = None,
        *,
        announce: bool = False,
    ) -> None:
        self.message = message
        self.edits = edits or {}
        self.added = added
        self.environment = environment or {}
        self.announce = announce
        self.fixed = bool(edits or added or environment)


# How much a log line says about why the build failed, most first.
CAUSE, CONSEQUENCE, WARNING = range(3)

RUN_IT = "Run the build as `nvccfix run -- BUILD COMMAND`"


class Signature:
    """One way in which a fault shows in a log.

    A line matches if, in lower case, it holds one of the `|`-separated `cues`, and the regular expression `pattern` if
    there is one, in which every kind of quote is `'`. With `needs_command`, the rule must also find fault with the
    failed command in the log. `example` is a message for the docs and the tests.
    """

    def __init__(
        self,
        example: str,
        cues: str,
        pattern: str = "",
        *,
        meaning: str,
        advice: str,
        repairable: bool = True,
        weight: int = CAUSE,
        needs_command: bool = False,
    ) -> None:
        self.example = example
        self.cues = cues.split("|")
        self.pattern = pattern
        self.meaning = meaning
        self.advice = advice
        self.repairable = repairable
        self.weight = weight
        self.needs_command = needs_command


def single_input_signature(meaning: str, advice: str, needs_command: bool = True) -> Signature:
    """nvcc has one message for every word that it mistakes for a file, so only the command tells the faults apart."""
    example = "nvcc fatal   : A single input file is required for a non-link phase when an outputfile is specified"
    return Signature(
        example, "single input file is required", meaning=meaning, advice=advice, needs_command=needs_command
    )
