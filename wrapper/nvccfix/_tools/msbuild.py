"""MSBuild, on a solution or a project."""

from nvccfix._checks.files import built_files
from nvccfix._checks.observation import Observation
from nvccfix._cures.cure import Traits
from nvccfix._tools.tool import BuildTool, CommandLine


class MSBuild(BuildTool):
    name = "msbuild"
    programs = ("msbuild",)
    may_repeat = True

    @classmethod
    def recognise(cls, line: CommandLine) -> BuildTool | None:
        return cls(line) if line.name == "msbuild" else None

    @property
    def traits(self) -> Traits:
        return Traits()

    def object_folders(self) -> list[str]:
        return [self.build_folder]

    def results(self, observation: Observation) -> list[str]:
        return built_files(self.object_folders(), observation.outputs, observation.started)
