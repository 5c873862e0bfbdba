"""Makes a wheel of a few bytes that meets a build requirement in place of an installed package."""

import os
import zipfile
from pathlib import Path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# Each of these would bring a whole PyTorch into the build's environment.
TORCHS = ("torch", "torchvision", "torchaudio")


def write_stand_in(name: str, version: str, lenders: "Sequence[str]", folder: str) -> str:
    """Writes the stand-in wheel for a package, and gives the requirement for it.

    Where it is installed, `lenders` come last on `sys.path`.
    """
    info, path = f"{name}-{version}.dist-info", os.path.join(folder, f"{name}-{version}-py3-none-any.whl")
    files = {
        # As code, since a path in such a file is read in an encoding that depends on the Python.
        f"nvccfix_{name}.pth": f"import sys; sys.path += [p for p in {list(lenders)!a} if p not in sys.path]\n",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nGenerator: nvccfix\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{member},,\n" for member in [*files, f"{info}/RECORD"])
    if not os.path.exists(path):
        with zipfile.ZipFile(f"{path}.{os.getpid()}", "w") as wheel:
            for member, text in files.items():
                wheel.writestr(member, text)
        os.replace(f"{path}.{os.getpid()}", path)
    return f"{name} @ {Path(path).as_uri()}"
