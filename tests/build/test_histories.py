"""Plays random histories on a small project: nothing of the user's changes, and a run that succeeds is right."""

import random
import shutil

import pytest

from tests.build.mixing import RIGHT, SOURCES, edit, makefile, printed, write_sources
from tests.cures.shimmed import toolkit_root
from tests.support import NVCCFIX, RUN

# Each would be lost to a forced or cleaned build.
PRECIOUS = {"settings.ini": "tuned by hand", "table.c": "int table;\n", "notes/todo.txt": "mine"}
STEPS = ["edit", "edit", "plain", "plain", "run", "other goal", "dry run", "move", "forget", "prune", "interrupt"]
# The compiler that the projects call ends the build as Ctrl-C would, once that is asked for.
COMPILER = (
    'cc "$@" || exit\ncase "$*" in *device.c*) [ -e "$INTERRUPT" ] && rm "$INTERRUPT" && kill -INT 0;; esac\nexit 0'
)
MAKE_RULES = """CC = {compiler}
app: | settings.ini table.o obj
settings.ini:
\techo default > $@
table.c:
\tmaintainers-generator
obj:
\tmkdir obj
part: device.o
"""
CMAKE_BODY = """add_custom_command(OUTPUT ${{CMAKE_SOURCE_DIR}}/table.c COMMAND maintainers-generator)
include_directories({include})
add_library(part STATIC device.c table.c)
add_executable(app runtime.c main.c)
target_link_libraries(app part)
"""


class History:
    def __init__(self, project, kind):
        self.project, self.kind, self.flag = project, kind, project / "interrupt"
        self.compiler = project.script("tools/compile", COMPILER)
        project.folder /= "project"
        for name, text in PRECIOUS.items():
            project.write(name, text)
        if kind == "make":
            makefile(project, more=MAKE_RULES.format(compiler=self.compiler))
        else:
            write_sources(project)
            project.cmake_project(CMAKE_BODY.format(include=toolkit_root() / "include"), languages="C")
        self.build = "make" if kind == "make" else "make -C build"
        self.own = self.contents([*PRECIOUS, *SOURCES, "Makefile" if kind == "make" else "CMakeLists.txt"])
        self.configure()

    def contents(self, names):
        return {name: (self.project / name).read_bytes() for name in names}

    def configure(self):
        if self.kind == "cmake":
            shutil.rmtree(self.project / "build", ignore_errors=True)
            self.project.succeeds(f"{RUN} cmake -B build -G 'Unix Makefiles' -DCMAKE_C_COMPILER={self.compiler}")

    def play(self, step, choices):
        project = self.project
        if step == "edit":
            name = choices.choice(list(SOURCES))
            edit(project / name)
            self.own |= self.contents([name])
        elif step == "move":
            project.folder = project.folder.rename(project.folder.with_name(f"{project.folder.name}+"))
            self.configure()
        elif step == "interrupt":
            self.flag.touch()
            project.run(f"setsid -w {RUN} {self.build}", INTERRUPT=self.flag)
            self.flag.unlink(missing_ok=True)
        elif step == "run":
            project.succeeds(f"{RUN} {self.build}")
            assert printed(project, "./app" if self.kind == "make" else "build/app") == RIGHT
        else:
            lines = {
                "plain": self.build,
                "other goal": f"{RUN} {self.build} part",
                "dry run": f"{RUN} {self.build} -n",
                "forget": f"{NVCCFIX} run --forget",
                "prune": f"{NVCCFIX} toolchains prune --yes",
            }
            assert "Traceback" not in project.run(lines[step]).stderr
        assert self.contents(self.own) == self.own


@pytest.mark.large
@pytest.mark.parametrize("kind", ["make", "cmake"])
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.large) for seed in range(1, 5))])
def test_a_history_loses_nothing_and_ends_in_the_right_program(project, monkeypatch, kind, seed):
    monkeypatch.setenv("XDG_DATA_HOME", str(project / "data"))
    choices, history = random.Random(f"{kind} {seed}"), History(project, kind)
    for step in ["run", *choices.choices(STEPS, k=5), "run", *choices.choices(STEPS, k=5), "run"][seed % 2 :]:
        print(step)
        history.play(step, choices)
