"""A recipe file: every kind of need goes through it whole, and a stranger's gets no further than its first mistake."""

import re
from dataclasses import asdict, fields, is_dataclass, replace
from typing import Literal, get_args, get_origin

import pytest
from hypothesis import given, strategies

from nvccfix._base import limits
from nvccfix._base.messages import UsageError
from nvccfix._base.releases import Version
from nvccfix._cures.registry import CURES, load_cure
from nvccfix._recipe.document import text_of, values_of
from nvccfix._recipe.form import KINDS, need_as_table, need_from_table
from nvccfix._recipe.needs import Need, Toolkit
from nvccfix._replay.reading import parse_saved, read_saved
from nvccfix._replay.vetting import mistakes_in
from tests.cures.builds import build_in
from tests.support import NVCCFIX

GOOD = """\
# Für Jürgen
format = 1

[[need]]
kind = "component"
cure = "missing-cuda-library"
name = "cublas"
unlinked = [
    "cublas",
    "cublasLt",
]
witnesses = [{file = "src/m.cpp", line = 2, text = "cublas_v2.h"}]

[[need]]
kind = "headers"
cure = "removed-cuda-api"
name = "removed-cuda-api"
parts = ["textures"]
why = "old code"

[[download]]
name = "cublas"
cuda = "12.9"
platform = "linux-x86_64"
source = "conda"
packages = ["libcublas 12.9.1"]

[machine]
cuda = "12.9"
"""


def unusual(kind, default=None):
    """A value of that type which is not the default."""
    if kind == Version:
        return (12, 99)
    if get_origin(kind) is tuple:
        return tuple(unusual(each) for each in get_args(kind) if each is not ...)
    if get_origin(kind) is Literal:
        return next(each for each in get_args(kind) if each != default)
    if is_dataclass(kind):
        return kind(**{each.name: unusual(each.type, each.default) for each in fields(kind) if each.name != "on_trial"})
    return {bool: not default, int: 7, str: 'a "b" \\ é'}[kind]


@pytest.mark.parametrize("kind", get_args(Need), ids=lambda kind: kind.__name__)
def test_every_kind_of_need_comes_back_whole(kind):
    for need in (kind(), unusual(kind)):
        back = need_from_table(values_of(text_of(need_as_table(need))), ())
        assert (type(back), asdict(back)) == (kind, asdict(need))
    assert list(need_as_table(kind())) == ["kind"]


def test_the_names_are_readable():
    assert {"toolkit", "cmake-package", "msbuild-files", "old-cmake-policies"} <= KINDS.keys()
    table = need_as_table(Toolkit(newest=(12, 99), instead_of=(13, 0), cure="wrong-toolkit", on_trial=("x",)))
    assert table == {"kind": "toolkit", "cure": "wrong-toolkit", "newest": "12.x", "instead-of": "13.0"}


@pytest.mark.parametrize(
    "text", ["../x", "/x", "-x", "a b", "a;b", "a,b", "$(x)", "x=y", "C:x", "a\\b", "\x1b[2J", "a\n"]
)
def test_no_text_of_any_kind_can_be_a_path_or_a_flag(text):
    for kind in get_args(Need):
        for each in (each for each in fields(kind) if each.type in (str, tuple[str, ...])):
            is_only_shown = each.name in ("why", "note", "program") and text.isprintable()
            if each.name != "on_trial" and not is_only_shown:
                need = replace(kind(cure="gpu-arch"), **{each.name: text if each.type is str else (text,)})
                assert each.name.replace("_", "-") in [m.where[0] for m in mistakes_in(need) if m.where], need


@pytest.mark.parametrize(
    ("kind", "ours", "other"),
    [
        ("program", "ninja", "sh"),
        ("loaded-library", "libcublas.so.12", "libc.so.6"),
        ("loaded-library", "cudart64_12.dll", "libcuda.so.1"),
    ],
)
def test_a_program_or_library_must_be_one_that_nvccfix_supplies(kind, ours, other):
    assert [bool([*mistakes_in(KINDS[kind](name, cure="driver"))]) for name in (ours, other)] == [False, True]


def test_what_the_cures_ask_for_passes(project):
    build = build_in(project)
    cures = {name: load_cure(name).enabled for name in CURES}
    needs = [replace(need, cure=name) for name, enabled in cures.items() if enabled for need in enabled(build)]
    assert len(needs) > 10
    assert [str(mistake) for need in needs for mistake in mistakes_in(need)] == []


@pytest.mark.parametrize(
    ("old", "new", "line", "reason"),
    [
        ("format = 1", "format = 2\nnew = 1", 2, "from a later nvccfix"),
        ("format = 1", "format = 1\nformat = 1", 3, "not valid TOML"),
        ("format = 1", "format = true", 2, "takes a number"),
        ("format = 1", "", 1, "not a recipe"),
        ("format = 1", "format = 1\nfetch = true", 3, "no key 'fetch'"),
        ("format = 1", "format = 1\nenv.LD_PRELOAD = 'x'", 3, "no key 'env'"),
        ("[machine]", "[run.before]", 28, "no key 'run'"),
        ('"component"', '"componnet"', 5, "did you mean component"),
        ('kind = "headers"\n', "", 14, "with a kind"),
        ('cure = "removed-cuda-api"\n', "", 14, "names the fault"),
        ('name = "cublas"\nun', 'name = "m"\nun', 7, "no library named 'm'"),
        ('"cublasLt"', '"nvrtc"', 10, "no library of cublas"),
        ('"cublasLt"', '"cublas -Tx"', 10, "not a plain name"),
        ('"cublasLt"', "3", 10, "unlinked takes text"),
        ("src/m.cpp", "../m.cpp", 12, "inside the project"),
        ("src/m.cpp", "/etc/m.cpp", 12, "inside the project"),
        ("line = 2", "row = 2", 12, "no key 'row'"),
        ('name = "removed-cuda-api"', 'name = "glibc"', 17, "no set of headers"),
        ('"textures"', '"texture"', 18, "did you mean textures"),
        ('["textures"]', '"textures"', 18, "a list"),
        ("old code", "\\u001b]0;x", 19, "one short line"),
        ('why = "old code"', "on-trial = ['x']", 19, "no key"),
        ('why = "old code"', "why = “old code”", 19, "not valid TOML"),
        ('why = "old code"', "why = 'a'\nwhy = 'b'", 20, "not valid TOML"),
        (
            "[[download]]",
            '[[need]]\nkind = "component"\ncure = "driver"\nname = "cublas"\n[[download]]',
            21,
            "same thing",
        ),
        ('source = "conda"', 'source = "conda"\nurl = "x"', 21, "and no others"),
        ("[[download]]", "[download]", 21, "two brackets"),
        ('[machine]\ncuda = "12.9"', "[machine]\ncuda = 12.9", 29, "in quotes"),
        ('[machine]\ncuda = "12.9"', "[machine]\n\nlacking = ['x']", 30, "no library named"),
    ],
)
def test_a_mistake_is_told_with_its_line(old, new, line, reason):
    assert GOOD.count(old) == 1
    with pytest.raises(UsageError, match=rf"^r\.toml:{line}: .*{re.escape(reason)}") as raised:
        parse_saved(GOOD.replace(old, new), "r.toml")
    assert str(raised.value).isprintable()


_PIECES = [
    *GOOD.splitlines(),
    "[need]",
    "[[machine]]",
    "[need.witnesses]",
    "[[need.witnesses]]",
    "need.x = 1",
    "need = [1]",
]


@given(strategies.lists(strategies.tuples(strategies.integers(0, 28), strategies.sampled_from(_PIECES)), max_size=4))
def test_a_jumbled_file_is_read_or_refused(changes):
    lines = GOOD.splitlines()
    for index, piece in changes:
        lines[index] = piece
    try:
        assert len(parse_saved("\n".join(lines), "r").recipe.needs) <= 2
    except UsageError as error:
        assert 1 <= int(str(error).split(":")[1]) <= len(lines)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_it_reads_as_windows_saves_it(project, encoding, ending):
    project.write("r", GOOD.replace("\n", ending).encode(encoding))
    saved = read_saved("r")
    assert saved == parse_saved(GOOD, "r")
    assert (len(saved.recipe.needs), len(saved.pins), saved.machine.cuda) == (2, 1, (12, 9))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"#" * (limits.RECIPE_BYTES + 1), "larger than 128 KiB"),
        (b"```toml\nformat = 1\n```", "r:1: '```toml' is not valid TOML"),
        (b"a = " + b"[" * 5000, "r:1: "),
        (b"format = 1" + b"0" * 5000, "r:1: "),
        (bytes(range(256)), "r:1: "),
    ],
    ids=["bytes", "fence", "depth", "number", "binary"],
)
def test_what_is_no_recipe_is_refused(project, content, reason):
    project.write("r", content)
    with pytest.raises(UsageError, match=reason):
        read_saved("r")


@pytest.mark.large
def test_a_wrong_file_stops_the_run_before_the_build(project):
    project.write("nvccfix.toml", GOOD.replace("format = 1", "format = 9"))
    done = project.fails([NVCCFIX, "run", "--", "touch", "built"], "nvccfix.toml:2: this recipe is from a later")
    assert (done.returncode, "--no-recipe" in done.stderr, (project / "built").exists()) == (2, True, False)
    project.succeeds([NVCCFIX, "run", "--no-recipe", "--", "touch", "built"])
    project.fails([NVCCFIX, "run", "--recipe", "absent.toml", "--", "true"], "cannot read absent.toml")
