"""The loop in this process: its attempts only write a log. A cure is on trial until its fault has gone."""

from dataclasses import replace

import pytest

from nvccfix._base import limits
from nvccfix._base.settings import Settings
from nvccfix._build.loop import Loop
from nvccfix._build.memory import Memory
from nvccfix._build.planner import Planner
from nvccfix._build.project import open_project
from nvccfix._checks.log import read_log
from nvccfix._checks.observation import CompilerCall, Observation
from nvccfix._cures.cure import Cure
from nvccfix._recipe.needs import Headers, Jobs, OldCMakePolicies, RepairedProbes

OLD_CALL = 'k.cu(1): error: identifier "cudaThreadExit" is undefined'
OLD_CMAKE = "CMake Error: Compatibility with CMake < 3.5 has been removed"
TYPO = "a.c:1:7: error: expected ';' before 'oops'"
KILLED = "g++: fatal error: Killed signal terminated program cc1plus"


class Scripted:
    """Gives each attempt the next log. An empty one is a success."""

    def __init__(self, folder, logs, calls=(), compiles_unaided=False):
        self._folder, self._logs, self._calls, self._compiles = folder, list(logs), calls, compiles_unaided
        self.plans, self.discarded = [], 0

    def prepare(self, plan):
        return False

    def attempt(self, plan, is_retried):
        self.plans.append(plan)
        (log := self._folder / "log").write_text(text := self._logs.pop(0))
        return Observation(2 if text else 0, log, self._calls)

    def will_rebuild(self, paths):
        return False

    def why_not_again(self, observation):
        return ""

    def compiles_unaided(self, call, plan):
        return self._compiles

    def discard(self, plan):
        self.discarded += 1

    def build_folders(self):
        return []


@pytest.fixture
def run(project):
    project.write("k.cu", "void f() { cudaThreadExit(); }")

    def run(*logs, retries=True, planner=None, variables=None, **options):
        workshop, opened = (
            Scripted(project.folder, logs, **options),
            open_project(["make", "-j8"], Settings(variables or {})),
        )
        verdict = Loop(opened, workshop, retries, planner or Planner()).run()
        assert len(workshop.plans) == len(logs)
        run.workshop, run.stored = workshop, [*Memory(opened.tool.project, opened.memory.setting).recall()]
        return verdict

    return run


def call(status=0, spared=()):
    return CompilerCall("", ["cc", "-c", "a.c"], ["-c", "a.c"], ".", [], not spared, list(spared), status=status)


def kinds(needs):
    return [type(need) for need in needs]


def test_a_cure_that_helps_is_stored_and_the_next_run_starts_with_it(run):
    assert run(OLD_CALL, "").attempts == 2
    assert [(type(need), need.on_trial) for need in run.stored] == [(Headers, ())]
    assert run("").attempts == 1
    assert run.workshop.plans[0].conditions.enabled == {"removed-cuda-api"}


def test_a_cure_whose_fault_stays_is_not_stored(run):
    verdict = run(OLD_CMAKE, OLD_CMAKE)
    assert verdict.declined == {"cmake-version": "its cure was in force, and did not help"}
    assert run.stored == []


def test_a_cure_is_stored_once_the_build_gets_further(run):
    assert run(OLD_CMAKE, TYPO).status == 2
    assert kinds(run.stored) == [OldCMakePolicies]


def test_a_cure_that_could_not_be_tried_gets_its_trial_in_the_next_run(run):
    assert kinds(run(OLD_CMAKE, retries=False).pending) == kinds(run.stored) == [OldCMakePolicies]
    run(OLD_CMAKE, retries=False)
    assert run.stored == []


@pytest.mark.parametrize(("second", "stored"), [(TYPO, []), ("", [RepairedProbes])])
def test_a_guess_is_stored_only_if_it_changes_the_outcome(run, second, stored):
    run(TYPO, second, calls=[call(1, spared=["gpu-arch"])])
    assert kinds(run.stored) == stored


def test_a_guess_is_never_left_for_the_next_run(run):
    assert run(TYPO, retries=False, calls=[call(1, spared=["gpu-arch"])]).pending == run.stored == []


def test_a_failed_test_is_no_reason_to_guess(run):
    assert (
        run("1 of 3 failed\nmake: *** [Makefile:2: check] Error 1", calls=[call(1, spared=["gpu-arch"])]).attempts == 1
    )


@pytest.mark.parametrize(
    "log",
    ["test.sh: line 2: 77 Killed sleep 20\nmake: *** [Makefile:3: release] Error 137", "make: *** [check] Killed"],
)
def test_only_a_killed_compiler_means_too_little_memory(run, log):
    assert run(log).examination.problems == []
    run(KILLED, "")
    assert kinds(run.stored) == [Jobs]


def test_a_cure_goes_with_the_text_that_called_for_it(run, project, capsys):
    run(OLD_CALL, "")
    project.write("k.cu", "void f() { cudaDeviceReset(); }")
    run("")
    assert "dropped the cure removed-cuda-api, since k.cu no longer has cudaThreadExit" in capsys.readouterr().err
    assert (run.stored, [*run.workshop.plans[0].recipe], run.workshop.discarded) == ([], [], 1)


def test_remembered_cures_go_if_they_are_what_breaks_a_compile(run):
    run(OLD_CALL, "")
    run(TYPO, calls=[call(1)])
    assert kinds(run.stored) == [Headers]
    run(TYPO, "", calls=[call(1)], compiles_unaided=True)
    assert run.stored == [*run.workshop.plans[1].recipe] == []


def test_switching_a_cure_off_forgets_nothing(run):
    run(OLD_CMAKE, "")
    run(OLD_CALL, "", variables={"NVCCFIX_DISABLE": "cmake-version"})
    assert kinds(run.workshop.plans[1].recipe) == [Headers]
    assert kinds(run.stored) == [OldCMakePolicies, Headers]


def test_the_attempts_have_a_limit(run):
    counts = iter(range(1, 100))
    endless = Cure(lambda problem, build: [Jobs(next(counts))])
    verdict = run(*[KILLED] * limits.ATTEMPTS, planner=Planner(["out-of-memory"], lambda name: endless))
    assert (verdict.attempts, kinds(verdict.pending)) == (limits.ATTEMPTS, [Jobs])


def test_a_coloured_traceback_gets_its_cure(run):
    log = (
        '  File "/env/torch/utils/cpp_extension.py", line 3, in \033[35m_get_cuda_arch_flags\033[0m\n'
        '    \033[31march_list\033[0m\033[1;31m[-1]\033[0m += "+PTX"\n'
        "\033[1;35mIndexError\033[0m: list index out of range"
    )
    run(log, "")
    assert run.workshop.plans[1].conditions.environment.variables["TORCH_CUDA_ARCH_LIST"]


def test_a_cure_is_not_stored_if_the_same_error_only_loses_its_name(run, monkeypatch):
    """Under a toolkit that has the function, the same line is no longer a known fault."""
    readings = iter([read_log, lambda *given, **named: replace(read_log(*given, **named), problems=[])])
    monkeypatch.setattr("nvccfix._checks.log.read_log", lambda *given, **named: next(readings)(*given, **named))
    run(OLD_CALL, OLD_CALL)
    assert run.stored == []
