"""What the commands of uv share."""

import os

from nvccfix._tools._installer import Installer
from nvccfix._tools._installer_words import InstallerWords
from nvccfix._tools.tool import Site

UPGRADING = ("upgrade", "upgrade-package", "upgrade-group")


class Uv(Installer):
    name = "uv"
    programs = ("uv",)

    @property
    def program(self) -> list[str]:
        return list(self.line.words[: self.line.start])

    def finish(self, site: Site) -> None:
        from nvccfix._tools._uv_builds import forget_our_settings

        super().finish(site)
        if self._notes and self.installs:
            forget_our_settings(self.installed().values())


def variable(name: str) -> str:
    return os.environ.get(name, "")


def working_folder(words: InstallerWords) -> str:
    return words.value("directory") or variable("UV_WORKING_DIR") or os.curdir
