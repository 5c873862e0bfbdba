"""The examples fail, are explained, and build behind nvccfix."""

import json
import subprocess

import pytest

from nvccfix._rules.registry import RULES
from tests.support import MODULE, NVCCFIX, wheel_nvcc
from tools import demo

# With only a log, these share their message with another fault.
EXPLAINED_AS = {"missing-define": "shadowed-header"}


def findings(words, text):
    return json.loads(subprocess.run([NVCCFIX, *words], input=text, capture_output=True, text=True).stdout)["findings"]


def test_each_repaired_fault_has_an_example():
    assert {path.name for path in demo.EXAMPLES.iterdir()} == {*RULES, demo.LOOP}


@pytest.mark.large
@pytest.mark.parametrize("name", demo.BUILT_HERE)
def test_example(name):
    if name == "wheel-toolkit":
        wheel_nvcc()
    built, log = demo.build(demo.EXAMPLES / name)
    assert not built
    assert findings(["explain", "--json"], log)[0]["rule"] == EXPLAINED_AS.get(name, name), log
    built, log = demo.build(
        demo.EXAMPLES / name, f"-DCMAKE_PROJECT_INCLUDE_BEFORE={MODULE}", "-DCMAKE_VERBOSE_MAKEFILE=1"
    )
    assert built, log
    assert findings(["explain", "--json"], log) == []


@pytest.mark.large
def test_the_loop_rescues_the_old_project():
    built_plain, built, story = demo.show_build(demo.LOOP)
    assert (built_plain, built) == (False, True), story
    assert "attempt 2: " in story


@pytest.mark.parametrize("pasted", sorted(demo.EXAMPLES.glob("*/command.txt")), ids=lambda path: path.parent.name)
def test_preview(pasted):
    found = findings(["--dry-run", "--json", "-"], pasted.read_text())
    assert {(finding["rule"], finding["fixed"]) for finding in found} == {(pasted.parent.name, True)}
