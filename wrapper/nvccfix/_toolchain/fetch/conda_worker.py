"""Installs the first choice of `request.json` that solves, and names it in `result.json`."""

import asyncio
import json
import os
import re
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

import rattler
from rattler.config import Config
from rattler.exceptions import SolverError
from rattler.install import InstallerReporter

from nvccfix._toolchain.fetch.errors import NOT_OFFERED, REFUSED, WRONG_HASH, FetchError
from nvccfix._toolchain.fetch.order import require_pinned_names
from nvccfix._toolchain.fetch.pins import PinnedPackage

_SILENCE_SECONDS = 180


class _Progress(InstallerReporter):
    def __init__(self) -> None:
        self.done: list[int] = []
        self.total = 0
        self.heard_at = time.monotonic()

    def on_download_start(self, cache_entry: int) -> int:
        self.done.append(0)
        return len(self.done) - 1

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self.done[download_idx] = progress
        self.heard_at = time.monotonic()

    def on_link_complete(self, index: int) -> None:
        self.heard_at = time.monotonic()


async def _solve(request: dict[str, Any], config: Config) -> tuple[int, list[rattler.RepoDataRecord]]:
    gateway = rattler.Gateway.from_config(config, cache_dir=Path(request["index"]))
    solve = partial(
        rattler.solve, [request["channel"]], gateway=gateway, virtual_packages=rattler.VirtualPackage.detect()
    )
    for number, choice in enumerate(request["choices"]):
        pinned = [PinnedPackage(*each) for each in choice["exact"]]
        # Constraints add no package. The second try finds the file that a wrong hash was meant for.
        for constraints in dict.fromkeys(tuple(_constraint(each, count) for each in pinned) for count in (1, 0)):
            try:
                records = await solve(choice["specs"], constraints=constraints)
            except SolverError as error:
                if "Cannot solve" not in str(error):
                    raise
            else:
                records = [record for record in records if re.match(choice["keep"], record.name.normalized)]
                _require_pinned(pinned, _packages(records))
                return number, records
    raise LookupError(NOT_OFFERED)


def _constraint(package: PinnedPackage, hash_count: int) -> str:
    hashes = "".join(f',sha256="{each}"' for each in package.hashes[:hash_count])
    return f'{package.name}[version="=={package.version}"{hashes}]'


def _packages(records: list[rattler.RepoDataRecord]) -> list[PinnedPackage]:
    return sorted(
        PinnedPackage(record.name.normalized, str(record.version), (record.sha256.hex(),) if record.sha256 else ())
        for record in records
    )


def _require_pinned(pinned: list[PinnedPackage], packages: list[PinnedPackage]) -> None:
    try:
        require_pinned_names(pinned, (package.name for package in packages))
    except FetchError as error:
        raise ValueError(REFUSED + error.reason) from None
    if not all(map(PinnedPackage.is_met_by, pinned, packages)):
        raise ValueError(WRONG_HASH)


async def _install(request: dict[str, Any], progress: _Progress) -> None:
    config = Config.load_from_default_locations("pixi")  # the files in which rattler's own users name their mirrors
    if not request["verify"]:
        config.set("tls-no-verify", "true")
    number, records = await _solve(request, config)
    if unchecked := [record.file_name for record in records if not (record.sha256 or record.md5)]:
        raise ValueError(f"the channel gives no hash for {unchecked[0]}")
    progress.total, progress.heard_at = sum(record.size or 0 for record in records), time.monotonic()
    await rattler.install(
        records,
        request["folder"],
        cache_dir=Path("packages").absolute(),
        execute_link_scripts=False,
        reporter=progress,
        alternative_target_prefix=request["choices"][number]["prefix"],
        config=config,
    )
    Path("result.json").write_text(json.dumps({"choice": number, "packages": _packages(records)}))


async def _watch(request: dict[str, Any]) -> None:
    progress = _Progress()  # type: ignore[abstract]  # the other callbacks do nothing, as rattler means them to
    work = asyncio.create_task(_install(request, progress))
    while not (await asyncio.wait([work], timeout=0.25))[0]:
        if time.monotonic() > progress.heard_at + _SILENCE_SECONDS:
            raise TimeoutError(f"timed out after {_SILENCE_SECONDS} s")
        if progress.total:
            Path(request["progress"]).write_text(f"{sum(progress.done)} {progress.total}")
    work.result()


def main() -> None:
    status = 0
    try:
        asyncio.run(_watch(json.loads(Path("request.json").read_text())))
    except Exception as error:  # rattler's errors have no common base
        print(" ".join(str(error).split()), file=sys.stderr, flush=True)
        status = 1
    os._exit(status)  # rattler's threads may still be calling into Python, which then crashes as it shuts down


if __name__ == "__main__":
    main()
