"""A cmake that configures during a run. The preloaded library or a stand-in sends it here."""

import json
import os
from dataclasses import asdict
from pathlib import Path

from nvccfix._base.settings import RUN_VARIABLE, WATCH_FOR_VARIABLE
from nvccfix._launch.execute import execute
from nvccfix._tools._cmake_folder import Configuring, is_configure
from nvccfix._tools._kept import OFFERED, KeptFiles

_BESIDE_JOURNAL = ".cmake.json"


def publish(journal: str, configuring: Configuring, keepsake: KeptFiles) -> None:
    Path(journal + _BESIDE_JOURNAL).write_text(json.dumps(asdict(configuring)), "ascii")
    Path(journal + OFFERED).write_text(json.dumps(asdict(keepsake)), "ascii")


def launch_cmake(program: str, words: list[str]) -> int:
    if is_configure(words):
        try:
            text = Path(os.environ.get(RUN_VARIABLE, "") + _BESIDE_JOURNAL).read_text("ascii")
            words = Configuring(**json.loads(text)).added_to(words)
        except OSError:
            pass  # the run is over
    # The cmakes that this one starts only try compilers and download things.
    kinds = os.environ.get(WATCH_FOR_VARIABLE, "").replace("cmake", "")
    return execute(program, [program, *words], {WATCH_FOR_VARIABLE: kinds})
