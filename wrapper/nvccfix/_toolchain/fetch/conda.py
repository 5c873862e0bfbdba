"""conda-forge's packages. py-rattler runs in a process of its own, which can be stopped and given its own variables."""

import json
import os
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from nvccfix._toolchain.fetch.downloader import PROGRESS_FILE, download
from nvccfix._toolchain.fetch.errors import Unreachable
from nvccfix._toolchain.fetch.location import open_up
from nvccfix._toolchain.fetch.order import Choice, Delivery
from nvccfix._toolchain.fetch.pins import PinnedPackage
from nvccfix._toolchain.fetch.store import index_folder, store_folder


def deliver(choices: Sequence[Choice], workspace: str, title: str) -> Delivery:
    if not (find_spec("rattler") and find_spec("yaml")):
        raise Unreachable("py-rattler, which reads it, is not installed")
    from nvccfix._toolchain.fetch.condarc import read_conda_settings

    settings = read_conda_settings()
    folder = os.path.join(workspace, "conda")
    request = {
        "channel": settings.channel,
        "verify": settings.verify,
        "folder": folder,
        "index": index_folder(),
        "progress": PROGRESS_FILE,
        "choices": [
            {
                "specs": choice.conda,
                "keep": choice.keep,
                "exact": choice.exact,
                "prefix": os.path.join(store_folder(), choice.folder),
            }
            for choice in choices
        ],
    }
    Path(workspace, "request.json").write_text(json.dumps(request))
    try:
        download([sys.executable, "-m", f"{__package__}.conda_worker"], workspace, title, settings.variables)
    finally:
        Path(workspace, PROGRESS_FILE).unlink(missing_ok=True)
        open_up(index_folder())
    result = json.loads(Path(workspace, "result.json").read_text())
    packages = tuple(PinnedPackage(name, version, tuple(hashes)) for name, version, hashes in result["packages"])
    return Delivery(choices[result["choice"]], folder, packages)
