"""The docs say what the product does."""

import re

import pytest

from nvccfix._base import limits
from nvccfix._rules.registry import RULES, load
from tests.support import NVCCFIX, need
from tools import reference, toolbox

DOCS = toolbox.ROOT / "docs"
README = (toolbox.ROOT / "README.md").read_text()


@pytest.mark.parametrize(("name", "text"), reference.pages().items(), ids=list(reference.pages()))
def test_generated_pages_are_current(name, text):
    assert (DOCS / name).read_text() == text, "run `python -m tools.reference`"


@pytest.mark.parametrize("name", RULES)
def test_a_rules_page_has_its_parts(name):
    assert all(part in load(name).__doc__ for part in ("**Symptom.**", "**Cause.**", "**Holds back**"))
    assert len(re.findall(r"(?m)^ *nvcc ", load(name).__doc__)) >= 2


def test_the_readme_shows_real_output(project):
    transcripts = re.findall(r"```console\n\$ (.*)\n((?:.*\n)*?)```", README)
    assert transcripts
    for command, output in transcripts:
        assert project.succeeds(["sh", "-c", command.replace("nvccfix", NVCCFIX)]).stdout == output


def test_the_stated_limits_are_the_real_ones():
    page = (DOCS / "limits.md").read_text()
    for name, value in vars(limits).items():
        if name.isupper() and name != "MIB":
            assert (limits.describe_size(value) if name.endswith("BYTES") else f"{value:,}") in page, name


def test_links_lead_somewhere():
    for page in [toolbox.ROOT / "README.md", *DOCS.iterdir()]:
        for target in re.findall(r"\]\(([^):#]+)[)#]", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


@pytest.mark.large
def test_the_github_workflow_is_valid(project):
    actionlint = need(toolbox.CONDA_TOOLS / "bin/actionlint", "micromamba, which fetches actionlint")
    project.succeeds([actionlint, toolbox.ROOT / ".github/workflows/examples.yml"])
