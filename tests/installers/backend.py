"""A build backend that needs nothing. Each test package has a copy, and a `script.py` that plays its setup.py.

The script's `FACT` ends up in the package's module, and so does each file that it names in `FILES`.
"""

import json
import os
import runpy
import zipfile
from pathlib import Path

ABOUT = json.loads(Path("about.json").read_text())
NAME, INFO = ABOUT["name"], f"{ABOUT['name']}-1.dist-info"
METADATA = f"Metadata-Version: 2.1\nName: {NAME}\nVersion: 1\n"
METADATA += "".join(f"Requires-Dist: {each}\n" for each in ABOUT["dependencies"])


def _script(config_settings, builds=False):
    assert not config_settings, "as strict as scikit-build-core"
    return runpy.run_path("script.py", {"BUILDS": builds})


def prepare_metadata_for_build_wheel(metadata_directory, config_settings=None):
    _script(config_settings)
    Path(metadata_directory, INFO).mkdir()
    Path(metadata_directory, INFO, "METADATA").write_text(METADATA)
    return INFO


def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    made = _script(config_settings, builds=True)
    with open(ABOUT["log"], "a") as log:
        print(NAME, file=log)
    tag = "py3-none-linux_x86_64" if made.get("FILES") and os.name != "nt" else "py3-none-any"
    files = {
        f"{NAME}/__init__.py": f"print({made.get('FACT')!r})",
        **{f"{NAME}/{Path(path).name}": Path(path).read_bytes() for path in made.get("FILES", ())},
        f"{INFO}/METADATA": METADATA,
        f"{INFO}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n",
    }
    files[f"{INFO}/RECORD"] = "".join(f"{name},,\n" for name in [*files, f"{INFO}/RECORD"])
    with zipfile.ZipFile(Path(wheel_directory, f"{NAME}-1-{tag}.whl"), "w") as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
    return f"{NAME}-1-{tag}.whl"
