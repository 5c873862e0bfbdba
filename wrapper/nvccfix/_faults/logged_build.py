"""What a log gives away about the machine and the build."""

import re
from dataclasses import dataclass
from functools import cached_property

from nvccfix._base.releases import Version
from nvccfix._faults.excerpt import cleaned
from nvccfix._faults.machine import driver_cuda_in, gpu_in, torch_version_in
from nvccfix._faults.wording import Page
from nvccfix._toolchain.gpus import local_gpus
from nvccfix._toolchain.toolkit import InstalledToolkit

_MOST_COMMANDS = 5
_NEARBY_LINES = 200

_FOLDER = r"[/\\]cuda[-/\\]{1,2}v?<cuda>(?:\.\d+)?[/\\]+"
_VERSIONS = (
    r"cuda compiler identification is nvidia <cuda>",
    r"cuda compilation tools, release <cuda>",
    r"the detected cuda version \(<cuda>",
    rf"{_FOLDER}bin[/\\]+(?:nvcc|\.\.)",
    r"found cuda(?:toolkit)?: .*\(found (?:suitable )?version '<cuda>",
    r"buildcustomizations[/\\]+cuda <cuda>\.targets",
    r"cuda detected: <cuda>",
    rf"{_FOLDER}\S*include[/\\]\S*\.(?:h|hpp|cuh)(?:\(\d|: )",  # a message about one of the toolkit's own headers
)
_RELATIVE_INCLUDE = re.compile(r"(?<= -I)(?![A-Za-z]:)[\w.][\w./\\+-]*(?= )")
_MSVC_VERSIONS = (r"msvc[/\\]{1,2}14\.(?P<minor>\d\d)\.", r"msvc 19\.(?P<minor>\d\d)\.")
_WINDOWS = (
    *(r"(?<![\w/])[a-z]:[\\/]+(?:users|program|windows)", r"\.exe\b", r"\.(?:dll|pyd|obj|lib|vcxproj)\b", r"winerror"),
    *(r"\b(?:c[12]|lnk\d|msb\d|d8)\d{3}: ", r"is not recognized", r"visual studio", r"dll load", r"\w\\lib\\"),
    *(r"0xc0000[01]", r"-10737415", r"win_amd64\.egg", r"python_embed", r"cuda_path is set", r"^ps [a-z]:\\"),
)
# The outermost tool comes first, since that is what the user types.
_TOOLS = {
    "uv": (r"[/\\]uv[/\\]+(?:cache[/\\]+)?(?:builds|sdists)-v\d", r"the build backend returned an error"),
    "pip": (r"\bpip[- ](?:install|build-env|req-build|wheel)", r"subprocess-exited-with", r"building wheel"),
    "setup.py": (r"setup\.py", r"running build_ext"),
    "cargo": (r"custom build command", r"panicked at", r"cargo:"),
    "meson": (r"meson\.build", r"meson build system"),
    "cmake": (r"cmake error", r"cmakefiles", r"cmakelists\.txt", r"cmake_", r"building cuda object"),
    "make": (r"\bg?make(?:\[\d+])?: ", r"\bmakefile:"),
}


@dataclass
class LoggedBuild:
    """A whole log, with what it tells of its build and machine.

    `cuda` is the version of the nvcc that ran. An include path may name another: that is `cuda_of_headers`.
    """

    page: Page
    cuda: Version | None
    cuda_of_headers: Version | None
    msc_ver: int | None
    windows: bool
    tool: str
    toolkit: InstalledToolkit | None
    under_run: bool

    def has(self, *wordings: str) -> bool:
        return any(self.page.find(wording) for wording in wordings)

    @property
    def uses_nvcc(self) -> bool:
        return self.has(r"nvcc(?!fix)", r"\.cuh?\b", r"tmpxft_", r"cudafe")

    @property
    def uses_cmake(self) -> bool:
        return self.tool.startswith("cmake") or self.has(*_TOOLS["cmake"])

    @property
    def uses_torch(self) -> bool:
        return self.has(r"cpp_extension", r"[/\\]torch[/\\]", r"pytorch", r"dtorch_")

    @property
    def uses_conda(self) -> bool:
        return self.has(r"conda\d?[/\\]", r"miniforge", r"mambaforge", r"[/\\]envs[/\\]")

    @property
    def runs_python(self) -> bool:
        return self.has(
            r"traceback \(most", r"-packages[/\\]", r"\.py\b", r"\w(?<!nvcc)error: ", r"userwarning", r"while importing"
        )

    @cached_property
    def gpu(self) -> str:
        """Names the GPU's architecture, such as `120`. Where the build ran here, this machine's counts too."""
        return gpu_in(self.page) or (str(gpus[0]) if self.toolkit and (gpus := local_gpus()) else "")

    @property
    def driver_cuda(self) -> Version | None:
        return driver_cuda_in(self.page)

    @property
    def torch_version(self) -> str:
        return torch_version_in(self.page)


def version_from(text: str) -> Version:
    major, _, minor = text.partition(".")
    return int(major), int(minor or 0)


def read_build(page: Page, tool: str, nvcc: str, under_run: bool) -> LoggedBuild:
    def captured(name: str, *wordings: str) -> str:
        return next((match.captured[name] for wording in wordings for match in page.find(wording)), "")

    toolkit = InstalledToolkit(nvcc) if nvcc else None
    stated, of_headers = captured("cuda", *_VERSIONS), captured("cuda", rf"{_FOLDER}\S*include")
    msvc = captured("minor", *_MSVC_VERSIONS)
    return LoggedBuild(
        page,
        cuda=(toolkit and toolkit.version()) or (version_from(stated) if stated else None),
        cuda_of_headers=version_from(of_headers) if of_headers else None,
        msc_ver=1900 + int(msvc) if msvc else None,
        windows=bool(page.find(*_WINDOWS)) and not page.find(r"/usr/(?:bin|lib|include)", r"\.so\b", r"/bin/sh"),
        tool=tool or next((name for name, wordings in _TOOLS.items() if page.find(*wordings)), ""),
        toolkit=toolkit if toolkit and toolkit.root else None,
        under_run=under_run or bool(page.find(r"^nvccfix: ")),
    )


def failed_commands(page: Page, near: int) -> list[str]:
    """Finds the nvcc commands that failed.

    Ninja prints one below `FAILED:`, and MSBuild quotes it. Make and FindCUDA print it near the error at `near`.
    """
    marked = [match.first + 1 for match in page.find(r"^failed: ")]
    marked += [match.first for match in page.find(r"error msb3721")]
    nearby = [*range(near - 1, near - _NEARBY_LINES, -1), *range(near, near + _NEARBY_LINES)]
    commands = _commands(page, marked, _MOST_COMMANDS) or _commands(page, nearby, 1)
    return [command.rpartition('" exited with code')[0] or command for command in commands]


def relative_includes(page: Page) -> tuple[str, ...]:
    """Lists the relative `-I` folders of a PyTorch extension's failed compiles, which Ninja runs in another folder."""
    places = (match.first + 1 for match in page.find(r"^failed: "))
    commands = (page.lines[place].whole for place in places if place < len(page.lines))
    folders = (
        folder for line in commands if "-DTORCH_EXTENSION_NAME" in line for folder in _RELATIVE_INCLUDE.findall(line)
    )
    return tuple(dict.fromkeys(folders))


def _commands(page: Page, places: list[int], most: int) -> list[str]:
    lines = (page.lines[place] for place in places if 0 <= place < len(page.lines))
    return [cleaned(line.whole) for line in [line for line in lines if _is_command(line.text)][:most]]


def _is_command(line: str) -> bool:
    is_message = re.search(r"nvccfix:|nvcc (fatal|error)", line)
    return "nvcc" in line.lower() and (" -" in line or ";-" in line) and not is_message
