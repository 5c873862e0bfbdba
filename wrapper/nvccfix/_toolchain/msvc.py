"""What the path of a cl.exe says about it. Nothing here touches the disk."""

from __future__ import annotations

from nvccfix._base.programs import numbers_in

# Visual Studio 2015 names its folders HOST_TARGET, and leaves out the host where they are equal.
_OLD_FOLDERS = {
    "amd64": ("x64", "x64"),
    "x86_amd64": ("x86", "x64"),
    "amd64_x86": ("x64", "x86"),
    "x86_arm": ("x86", "arm"),
    "amd64_arm": ("x64", "arm"),
}
_OLD_VERSION = "14.0"
_PRODUCTS = ((1950, "2026"), (1930, "2022"), (1920, "2019"), (1910, "2017"), (0, "2015"))


class Toolset:
    """One version of MSVC in one Visual Studio. `vc` is the path of its `VC` folder."""

    def __init__(self, vc: str, version: str) -> None:
        self.vc = vc
        self.version = version
        self._separator = "/" if "/" in vc else "\\"
        self.is_old_layout = version == _OLD_VERSION
        self.folder = vc if self.is_old_layout else self._join(vc, "Tools", "MSVC", version)
        self.x64_folder = self._join(self.folder, "bin", *(["amd64"] if self.is_old_layout else ["Hostx64", "x64"]))
        self.x64_cl = self._join(self.x64_folder, "cl.exe")
        self.vcvarsall = self._join(vc, *([] if self.is_old_layout else ["Auxiliary", "Build"]), "vcvarsall.bat")
        self.yvals_core = self._join(self.folder, "include", "yvals_core.h")
        # 1939 for 14.39. An 8.3 name, such as 1439~1.335, has lost the dot.
        minor = version.replace(".", "")[2:4]
        self.msc_ver = 1900 + (int(minor) if minor.isdecimal() else 0)

    def _join(self, *parts: str) -> str:
        return self._separator.join(parts)

    @property
    def has_fastlink(self) -> bool:
        return self.msc_ver < 1950

    @property
    def sort_key(self) -> tuple[int, ...]:
        return numbers_in(self.version)

    def holds(self, path: str) -> bool:
        return comparable(self.folder) + "/" in comparable(path) + "/"

    def __str__(self) -> str:
        return describe_toolset(self.msc_ver)


class Cl:
    def __init__(self, toolset: Toolset, host: str, target: str) -> None:
        self.toolset = toolset
        self.host = host
        self.target = target

    @property
    def is_x64(self) -> bool:
        return self.host == self.target == "x64"

    @property
    def is_arm(self) -> bool:
        return "arm" in self.host + self.target


def comparable(path: str) -> str:
    """Spells a path as nvcc.exe compares it: as text, apart from letter case and the direction of slashes."""
    return path.strip('"').replace("\\", "/").rstrip("/").lower()


def describe_toolset(msc_ver: int) -> str:
    product = next(product for first, product in _PRODUCTS if msc_ver >= first)
    return f"MSVC 14.{msc_ver - 1900} (Visual Studio {product})"


def parse_cl(path: str) -> Cl | None:
    """Reads the toolset, host and target from the path of a cl.exe or its folder.

    None outside Visual Studio's two layouts.
    """
    path = path.strip('"')
    parts = comparable(path).removesuffix("/cl.exe").removesuffix("/cl").split("/")

    def folder_above(levels: int) -> str:
        return path[: len("/".join(parts[:-levels]))]

    if len(parts) >= 7 and parts[-6:-4] == ["tools", "msvc"] and parts[-3] == "bin" and parts[-2].startswith("host"):
        return Cl(Toolset(folder_above(6), parts[-4]), parts[-2].removeprefix("host"), parts[-1])
    if parts[-2:] == ["vc", "bin"]:
        return Cl(Toolset(folder_above(1), _OLD_VERSION), "x86", "x86")
    if parts[-3:-1] == ["vc", "bin"] and parts[-1] in _OLD_FOLDERS:
        return Cl(Toolset(folder_above(2), _OLD_VERSION), *_OLD_FOLDERS[parts[-1]])
    return None


def old_toolset(root: str) -> Toolset:
    return Toolset(root + "\\VC", _OLD_VERSION)
