"""nvccfix reads a command as nvcc does."""

import json
import os
import re
import shlex
import subprocess

import mslex
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from nvccfix._base.settings import Settings
from nvccfix._command import options, options_file, quoting, windows_line
from nvccfix._command.expansions import Expansions
from nvccfix._command.model import Argument
from nvccfix._command.parse import ParseError, parse_command, parse_words
from nvccfix._command.pasted import find_commands
from nvccfix._command.render import render
from nvccfix._command.trailing_backslash import mend_trailing_backslashes
from nvccfix._rules.finding import Context
from nvccfix._rules.registry import RULES, load
from nvccfix._toolchain.machine import ForeignToolchain
from tests.support import CORPUS, NVCCFIX, assert_untouched, plan
from tools.differential import differences

HEALTHY = [json.loads(line) for line in (CORPUS / "healthy.jsonl").read_text().splitlines()]

awkward = st.text("ab \t\\\"',=-/$;%^&é", max_size=10)
faulty = st.sampled_from(
    [
        *("-I", "-D", "-isystem", "-Xcompiler", "-Xlinker", "-ccbin", "-gencode", "-code", "-O", "-Werror", "-iquote"),
        *("-Os", "-O2", "-fPIC", "-Wl,--whole-archive", "-lm", "libx.a", "-std=gnu++17", "-arch=8.6", "-arch=sm_50"),
        *(
            "arch=compute_130,code=sm_130",
            "sm_70",
            "/DEBUG:Full",
            "/bigobj",
            "/RTC1",
            "/O2",
            "/D",
            "-DV=1,2",
            "-c",
            "k.cu",
        ),
        *("gloo/a.cu", "", "-O3 -g", "-forward-unknown-to-host-compiler", "-Wl,-z,now", "-Werror=x", "-Od", "@absent"),
        r"C:\VS\VC\Tools\MSVC\14.39.1\bin\HostX86\x86",
    ]
)
glued = st.tuples(st.sampled_from(["-I", "-D", "-isystem=", "-Xcompiler=", "-Xcompiler=-I", "-arch=", "/I"]), awkward)
commands = st.lists(faulty | awkward | glued.map("".join), max_size=8)


def test_the_table_agrees_with_nvcc_help(each_nvcc):
    text = subprocess.run([each_nvcc, "--help"], capture_output=True, text=True).stdout
    listed = re.findall(r"(?m)^(--\S+) *(.*?) *\((-\S+)\)", text)
    assert len(listed) > 130
    for long, value, short in listed:
        assert options.SHORT_NAMES[long] == options.SHORT_NAMES[short] == short
        takes_value = bool(value) or short in ("-MF", "-qpp-config")  # the help omits these two values
        assert (short in options.TAKES_VALUE, short in options.COMMA_LISTS) == (takes_value, value.endswith(",..."))


@pytest.mark.large
def test_nvcc_agrees_on_which_options_take_a_value():
    """This also covers the options that the help hides."""
    for spelling, short in options.SHORT_NAMES.items():
        if short not in options.QUESTIONS:
            said = subprocess.run(["nvcc", spelling], capture_output=True, text=True).stderr
            needs_value = short in options.TAKES_VALUE and short not in options.OPTIONAL_VALUES
            assert "Unknown option" in said or ("argument expected" in said) == needs_value, spelling


@pytest.mark.parametrize("words", [["-I", "x"], ["-Ix"], ["-I=x"], ["--include-path", "x"], ["--include-path=x"]])
def test_every_spelling_is_one_option(words):
    assert [(each.option, each.value) for each in parse_words(words)] == [("-I", "x")]


@pytest.mark.parametrize("entry", HEALTHY, ids=[entry["project"] for entry in HEALTHY])
def test_the_healthy_corpus_comes_through_word_for_word(project, entry):
    for name, text in entry.get("rsp", {}).items():
        project.write(name, text)
    assert_untouched(["nvcc", *entry["argv"][1:]])
    done = project.succeeds([NVCCFIX, project.recorder(), *entry["argv"][1:]])
    assert (done.stdout.split("\0")[:-1], done.stderr) == (entry["argv"][1:], "")


@settings(max_examples=300)
@given(commands, st.booleans())
def test_parse_then_render_is_the_identity(words, windows):
    try:
        command = parse_command("nvcc", words, windows, {"NVCC_APPEND_FLAGS": "-DA -I b"}, ForeignToolchain())
    except ParseError:
        assume(False)
    rendering = render(command, command)
    assert (rendering.words, rendering.files, rendering.environment) == (words, {}, {})


@settings(max_examples=600)
@given(commands, st.booleans())
def test_repairing_twice_equals_repairing_once(words, windows):
    options = {"windows": windows, "toolchain": ForeignToolchain((13, 0)), "defines": "X=1,2"}
    once = plan(["nvcc", *words], **options).argv
    assert plan(once, **options).argv == once


@pytest.mark.large
@settings(max_examples=600)
@given(commands, st.booleans())
def test_a_rule_that_is_passed_over_would_have_done_nothing(words, windows):
    context = Context(Settings({}), ForeignToolchain((10, 2)))
    try:
        command = parse_command("nvcc", words, windows, {}, context.toolchain)
    except ParseError:
        assume(False)
    for name, rule in RULES.items():
        findings = [] if rule.is_relevant(command, context) else load(name).repair(command, context)
        assert not any(finding.fixed or finding.is_announced for finding in findings), name


@given(st.lists(awkward, max_size=5))
def test_shell_quoting_round_trips(words):
    line = Expansions(windows=False).command_line(words)
    assert quoting.split_shell(line) == shlex.split(line) == words


@given(st.lists(awkward, max_size=5))
def test_windows_quoting_round_trips(words):
    line = " ".join(map(windows_line.quote_word, words))
    assert windows_line.split_line(line) == mslex.split(line, like_cmd=False, ucrt=True) == words


@settings(max_examples=500)
@given(st.text('ab \\"', max_size=14))
def test_windows_splitting_agrees_with_mslex(line):
    assert windows_line.split_line(line) == mslex.split(line, like_cmd=False, ucrt=True)


@given(st.lists(awkward.map("-DA={}".format), min_size=1, max_size=4), st.booleans())
def test_a_printed_command_can_be_pasted_back(words, windows):
    (pasted,) = find_commands(Expansions(windows).command_line(["nvcc", *words]), windows, windows)
    assert pasted.words == ["nvcc", *words]


@given(awkward, st.booleans())
def test_options_file_quoting_round_trips(word, windows):
    token = options_file.spell_word(word, windows)
    assume(token is not None)
    assert [options_file.read_token(each, windows) for each in options_file.split_tokens(token, windows)] == [word]


@settings(max_examples=500)
@given(st.text("-Ia \n\r\\\"',;@^&nvc", max_size=24), st.booleans())
def test_the_tokenizers_raise_only_their_own_error(text, windows):
    assert len(mend_trailing_backslashes(text, windows)) == len(text)
    for tokenize in (
        options_file.split_tokens,
        options_file.split_at_file,
        lambda *a: list(find_commands("nvcc " + a[0], a[1], a[1])),
    ):
        try:
            assert isinstance(tokenize(text, windows), list)
        except quoting.QuotingError:
            pass


@pytest.fixture(scope="module")
def host_receives(tmp_path_factory):
    """The words that the real nvcc hands its host compiler for some flags, or None if it refuses them."""
    folder = tmp_path_factory.mktemp("spy")
    (folder / "k.cu").touch()
    (folder / "gcc").write_text(
        """#!/bin/sh\ncase "$*" in *__CUDACC__*) printf '%s\\0' "$@" >got; exit;; esac\nexec gcc "$@"\n"""
    )
    (folder / "gcc").chmod(0o755)

    def run(words, file=""):
        (folder / "flags.rsp").write_text(file)
        line = ["nvcc", "-ccbin", "./gcc", "-E", "k.cu", *words]
        done = subprocess.run(line, cwd=folder, capture_output=True, env={"PATH": os.environ["PATH"]})
        return None if done.returncode else (folder / "got").read_text().split("\0")

    return run


def between(words, first, last):
    return words[words.index(first) + 1 : words.index(last)]


values = st.text('ab ,="\\/', min_size=1, max_size=8)


@pytest.mark.large
@given(values, st.booleans())
def test_include_values_agree_with_nvcc(host_receives, value, in_file):
    assume(not re.search(r"\\(?![ab/])", value.replace("\\\\", "/")))  # nvcc hands such a backslash on to sh
    words = ["-Ifirst", "-I", value, "-Ilast"]
    got = host_receives(["-optf", "flags.rsp"], " ".join(words)) if in_file else host_receives(words)
    assume(got and "-Ilast" in got)
    if in_file:
        words = [options_file.read_token(token, False) for token in options_file.split_tokens(" ".join(words), False)]
        assume(not re.search(r"\\(?![ab/])", " ".join(words)))
    ours = parse_command("nvcc", words, False, {}, ForeignToolchain()).paths("-I")
    assert [f"-I{path}" for path in ours[1:-1]] == between(got, "-Ifirst", "-Ilast")


@pytest.mark.large
@given(values)
def test_define_values_agree_with_nvcc(host_receives, value):
    assume(not re.search(r"\\\\(?![ab/])", value))  # after nvcc, sh reads what is left of such a backslash
    got = host_receives(["-Dfirst", "-D", value, "-Dlast"])
    assume(got and "last" in got)
    command = parse_command("nvcc", ["-D", value], False, {}, ForeignToolchain())
    assert command.macros() == [word for word in between(got, "first", "last") if word != "-D"]


@pytest.mark.large
@given(st.text("ab ,=\"'\\", min_size=1, max_size=8))
def test_host_flag_values_agree_with_nvcc(host_receives, value):
    got = host_receives(["-Xcompiler", "-first", "-Xcompiler", value, "-Xcompiler", "-last"])
    assume(got and "-last" in got and "-first" in got)
    command = parse_command("nvcc", ["-Xcompiler", value], False, {}, ForeignToolchain())
    assert command.host_words() == between(got, "-first", "-last")


@settings(max_examples=40)
@given(st.lists(awkward.map("-{}".format), min_size=1, max_size=3))
def test_words_that_we_wrap_reach_the_host_compiler_intact(host_receives, words):
    got = host_receives(list(Argument.for_host(["-first", *words, "-last"], windows=False).words))
    assert between(got, "-first", "-last") == words


@pytest.mark.large
def test_nvcc_would_do_the_same_behind_nvccfix():
    assert list(differences(count=150, seed=1)) == []
