"""The GPU code that -arch, -code and -gencode ask for, and the GPUs that such code runs on."""

from __future__ import annotations

from nvccfix._command.model import Argument, Command

# A kind (sm, compute or lto) and a name (86, 90a).
Code = tuple[str, str]

PTX = "compute"
# Each word with the first toolkit that knows it.
SYMBOLIC = {"native": (11, 6), "all": (11, 5), "all-major": (11, 5)}

# NVIDIA promises no binary compatibility for these.
_TEGRA = (32, 53, 62, 72, 87, 101)


class UnreadableArchitecture(Exception):
    pass


class Request:
    """Code that a command asks for: one -gencode, or -arch with every -code."""

    def __init__(self, arguments: list[Argument], virtual: str, codes: list[Code], is_misspelled: bool) -> None:
        self.arguments = arguments
        self.virtual = virtual
        self.codes = list(dict.fromkeys(codes))
        self.is_changed = is_misspelled

    @property
    def spelled_codes(self) -> str:
        return ",".join(f"{kind}_{name}" for kind, name in self.codes)

    def change(self, virtual: str, codes: list[Code]) -> None:
        codes = list(dict.fromkeys(codes))
        self.is_changed |= (virtual, codes) != (self.virtual, self.codes)
        self.virtual, self.codes = virtual, codes

    def edits(self) -> dict[Argument, list[Argument]]:
        edits: dict[Argument, list[Argument]] = {argument: [] for argument in self.arguments}
        if self.codes:
            # With one -arch left, an earlier one cannot come back into force.
            kept = next(each for each in reversed(self.arguments) if each.option != "-code")
            edits[kept] = [self._respelled(kept)]
        return edits

    def _respelled(self, old: Argument) -> Argument:
        if old.option == "-arch" and set(self.codes) - {("sm", self.virtual)} == {(PTX, self.virtual)}:
            return old.with_value(f"{'sm' if len(self.codes) > 1 else PTX}_{self.virtual}")
        new = gencode(self.virtual, self.codes)
        return old.with_value(new.value) if old.option == "-gencode" else new


def gencode(virtual: str, codes: list[Code]) -> Argument:
    spelled = ",".join(f"{kind}_{name}" for kind, name in codes)
    return Argument.of("-gencode", f"arch=compute_{virtual},code=" + (f"[{spelled}]" if len(codes) > 1 else spelled))


def number_of(name: str) -> int:
    return int(name.rstrip("af"))


def _read_codes(text: str, default_kind: str) -> list[Code]:
    """Reads one architecture in nvcc's spelling, or as PyTorch's `8.6+PTX` or CMake's `86-real`."""
    word = text.strip(" '").lower()
    kinds = [next((kind for kind in ("sm", PTX, "lto") if word.startswith(kind)), default_kind)]
    name = word.removeprefix(kinds[0]).lstrip("_-")
    for ending, meant in (("+ptx", ["sm", PTX]), ("-real", ["sm"]), ("-virtual", [PTX])):
        if name.endswith(ending):
            name, kinds = name.removesuffix(ending), meant
    name = name.replace(".", "", 1)
    digits = name[:-1] if name.endswith(("a", "f")) else name
    if not (digits.isascii() and digits.isdigit() and 2 <= len(digits) <= 4):
        raise UnreadableArchitecture(text)
    return [(kind, name) for kind in kinds]


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.translate(str.maketrans("", "", '[]"\\')).split(",") if item.strip()]


def _request(arguments: list[Argument], arch: str, code_items: list[str]) -> Request:
    asked = _read_codes(arch, "sm")
    virtual = asked[0][1]
    codes = [code for item in code_items for code in _read_codes(item, "sm")]
    if not code_items:  # -arch=sm_86 stands for the machine code and its PTX
        codes = [*asked, *([] if arch.endswith("-real") else [(PTX, virtual)])]
    elif len(asked) > 1:
        codes.append((PTX, virtual))
    spellings = [f"{kind}_{name}" for kind, name in codes] if code_items else []
    is_misspelled = arch != f"{PTX if code_items else asked[0][0]}_{virtual}" or code_items != spellings
    return Request(arguments, virtual, codes, is_misspelled)


def _read_gencode(argument: Argument) -> Request:
    values: dict[str, list[str]] = {"arch": [], "code": []}
    key = ""
    for item in _items(argument.value):
        if "=" in item:
            key, _, item = item.partition("=")
        values.setdefault(key.strip(), []).append(item.strip())
    if len(values) > 2 or len(values["arch"]) != 1 or not values["code"]:
        raise UnreadableArchitecture(argument.value)
    return _request([argument], values["arch"][0], values["code"])


def read_requests(command: Command) -> list[Request]:
    requests = [_read_gencode(argument) for argument in command.find("-gencode") if argument.value]
    arch = command.value("-arch")
    if arch and arch not in SYMBOLIC:
        code_items = [item for argument in command.find("-code") for item in _items(argument.value)]
        requests.append(_request(command.find("-arch", "-code"), arch, code_items))
    return requests


def runs_on(code: Code, gpu: int) -> bool:
    """Tells whether code runs on a GPU.

    Machine code runs on later GPUs of its family, and an `a` target on just its own.

    PTX and LTO code are compiled again, so they serve all later GPUs.
    """
    kind, name = code
    number = number_of(name)
    if name.endswith("a") or (kind == "sm" and (gpu in _TEGRA or number in _TEGRA)):
        return number == gpu
    return number <= gpu and (number // 10 == gpu // 10 or (kind != "sm" and name.isdigit()))
