"""What a log says about a fault, as values that advice and cures are made from."""

from dataclasses import dataclass

from nvccfix._base.releases import Version

PYTHON_TOOLS = ("pip", "uv", "setup.py", "build")


@dataclass(frozen=True)
class Facts:
    """The values that one fault is about. A field is empty where the log does not tell."""

    header: str = ""
    library: str = ""
    symbol: str = ""
    component: str = ""
    module: str = ""
    program: str = ""
    architecture: str = ""
    cuda: Version | None = None
    needed_cuda: Version | None = None
    standard: int | None = None
    tool: str = ""
