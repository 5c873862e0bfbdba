"""The real pip for Windows, with a PyTorch of a few lines."""

import pytest

from tests.installers.shop import NEW, OLD, USES_TORCH, write_package, write_torch
from tests.winlab.lab import windows_path
from tests.winlab.machine import Machine


@pytest.mark.large
def test_a_fresh_environment_whose_list_holds_pytorch_and_its_extensions(wine):
    machine = Machine(profile="Ann Lee")
    for version in (OLD, NEW):
        write_torch(machine.folder / "index", version)
    log = windows_path(machine.folder / "builds")
    write_package(machine.folder / "undeclared", USES_TORCH, log)
    write_package(machine.folder / "my libs/declared", USES_TORCH, log, requires=["torch"])
    machine.write("requirements.txt", f"--no-index\n-f index\ntorch=={OLD}\n.\\undeclared\n.\\my libs\\declared\n")
    done = machine.run(
        "python -m venv --without-pip env\n"
        "nvccfix run -- python -m pip --python env install --disable-pip-version-check -r requirements.txt\n"
        'env\\Scripts\\python -c "import undeclared, declared"'
    )
    assert done.status == 0, done.output
    assert "installing torch first" in done.output
    assert "attempt 2: build-isolation" in done.output
    assert done.output.split()[-2:] == [OLD, OLD]
