"""Unpacks the part of a wheel that tells whether it would load."""

import os
import re
import zipfile
import zlib

from nvccfix._base.limits import WHEEL_BYTES, describe_size
from nvccfix._binaries.kinds import has_binary_name
from nvccfix._binaries.reader import DamagedBinary

_INSTALLED_AT_TOP = re.compile(r"[^/]+\.data/(plat|pure)lib/")


def unpack_wheel(path: str, folder: str) -> list[str]:
    """Puts its binaries, sources and metadata in `folder` as an installer would, and returns their relative paths.

    Raises DamagedBinary or OSError.
    """
    try:
        with zipfile.ZipFile(path) as wheel:
            members = [each for each in wheel.infolist() if _is_wanted(each.filename)]
            if sum(each.file_size for each in members) > WHEEL_BYTES:
                raise DamagedBinary(f"unpacks to more than the limit of {describe_size(WHEEL_BYTES)}")
            for member in members:
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise DamagedBinary("is damaged, or packed in a way that wheels are not")
                if inside := _INSTALLED_AT_TOP.match(member.filename):
                    member.filename = member.filename[inside.end() :]
            return [os.path.relpath(wheel.extract(member, folder), folder) for member in members]
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
        raise DamagedBinary(f"is cut short or damaged: {str(error) or 'it ends inside a member'}") from error


def _is_wanted(name: str) -> bool:
    return not name.endswith("/") and (name.endswith(".py") or has_binary_name(name))  # METADATA has no ending
