"""NVIDIA's redistributable archives, which hold what conda-forge and the wheels lack."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from nvccfix._toolchain.fetch.downloader import PROGRESS_FILE, certificates, download
from nvccfix._toolchain.fetch.errors import Unreachable
from nvccfix._toolchain.fetch.order import Choice, Delivery, require_pinned_names
from nvccfix._toolchain.fetch.pins import PLATFORM, PinnedPackage

MIRROR_VARIABLE = "NVCCFIX_CUDA_REDIST"
FIRST_RELEASE = (11, 4)

_NVIDIAS_ADDRESS = "https://developer.download.nvidia.com/compute/cuda/redist"
_JETSON_FILE = "/etc/nv_tegra_release"


def deliver(choices: Sequence[Choice], workspace: str, title: str) -> Delivery:
    for choice in choices:
        require_pinned_names(choice.exact, choice.archives)
    folder = os.path.join(workspace, "archives")
    request = {
        "address": _address(),
        "platforms": _platforms(),
        "verify": certificates() or True,
        "folder": folder,
        "progress": PROGRESS_FILE,
        "choices": [
            {"cuda": choice.cuda, "names": choice.archives, "files": choice.files, "exact": choice.exact}
            for choice in choices
        ],
    }
    Path(workspace, "request.json").write_text(json.dumps(request))
    download([sys.executable, "-m", f"{__package__}.archives_worker"], workspace, title, {})
    result = json.loads(Path(workspace, "result.json").read_text())
    packages = tuple(PinnedPackage(name, version, tuple(hashes)) for name, version, hashes in result["packages"])
    return Delivery(choices[result["choice"]], folder, packages)


def _address() -> str:
    """Gives a web address, or the absolute path of a folder."""
    address = os.environ.get(MIRROR_VARIABLE, "").strip() or _NVIDIAS_ADDRESS
    if address.startswith(("http://", "https://")):
        return address.rstrip("/")
    if address.startswith("file:"):
        from urllib.request import url2pathname

        address = url2pathname(address.removeprefix("file:").replace("///", "/", 1))
    if not os.path.isdir(folder := os.path.expanduser(address)):
        raise Unreachable(f"{MIRROR_VARIABLE} is neither a folder nor an http or https address")
    return os.path.abspath(folder)


def _platforms() -> list[str]:
    """Lists the manifests' names for this platform, best first. Before CUDA 13, Jetson had archives of its own."""
    if PLATFORM == "linux-aarch64":
        return ["linux-aarch64", "linux-sbsa"] if os.path.exists(_JETSON_FILE) else ["linux-sbsa"]
    return [PLATFORM]
