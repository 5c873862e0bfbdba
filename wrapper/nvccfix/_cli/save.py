"""`nvccfix save`."""

import os
import shutil
import stat
import sys
from contextlib import suppress
from itertools import count

from nvccfix._base.files import write_atomically
from nvccfix._base.messages import UsageError, say
from nvccfix._build.journal import count_of
from nvccfix._build.last_run import latest_run
from nvccfix._build.memory import Memory
from nvccfix._cli.env_state import undo_here
from nvccfix._cli.save_content import content_of, unsaved_options
from nvccfix._cli.save_text import recipe_text
from nvccfix._command.quoting import quote_shell
from nvccfix._replay.finding import FILE_NAME, default_file
from nvccfix._replay.reading import parse_saved, read_text


def save_recipe(named: str | None) -> int:
    undo_here()
    memory, last = latest_run()
    folder, default = memory.project if os.path.isabs(memory.project) else "", default_file(memory.project)
    saved = content_of(last, folder) if last else None
    if not last or not saved or not (saved.recipe or last.repairs):
        if memory.record.runs:
            say(f"nothing to save: the last run of {memory.project} needed no cure and no repair")
            if os.path.isfile(default):
                say(f"{default} is left as it is; delete it if no other machine needs it")
        else:
            say(f"nothing to save: {memory.project} has no cures or repairs; `nvccfix run -- BUILD COMMAND` finds them")
        return 1
    text, path = recipe_text(saved, last, folder), named or default or FILE_NAME
    if not last.has_worked:
        say("warning: the last run failed, so this recipe may not be all that the project needs")
    if options := unsaved_options(last):
        say(f"the last run also had {options}, which a recipe does not hold; a comment names it")
    if path == "-":
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()
        return 0
    try:
        _write(path, text, memory)
    except OSError as error:
        say(f"cannot write {path}: {error.strerror}; name another file, or - for stdout")
        return 1
    is_default = bool(default) and os.path.realpath(path) == os.path.realpath(default)
    memory.note_written(os.path.realpath(path), text, saved.recipe if is_default else None)
    counts = ((len(saved.recipe.needs), "need"), (len(saved.pins), "download"), (len(last.repairs), "repair"))
    held = ", ".join(count_of(number, noun) for number, noun in counts if number)
    option = "" if is_default else f" --recipe {quote_shell(path)}"
    say(f"wrote {path}{'' if folder else f' for {memory.project}'} ({held}); `nvccfix run{option}` starts from it")
    return 0


def _write(path: str, text: str, memory: Memory) -> None:
    """Replaces only a recipe, and keeps a copy of one that is not as nvccfix left it. Raises UsageError and OSError."""
    target, mode = os.path.realpath(path), None
    if os.path.lexists(path):
        earlier, mode = _earlier_recipe(path), stat.S_IMODE(os.stat(path).st_mode)
        if earlier == text:
            return
        if not os.access(path, os.W_OK):
            raise PermissionError(0, "it is read-only")
        if earlier.strip() and not memory.has_written(target, earlier):
            names = (f"{path}.old{number if number > 1 else ''}" for number in count(1))
            copy = next(name for name in names if not os.path.lexists(name))
            shutil.copy2(path, copy)
            say(f"{path} was edited, or saved elsewhere, so it is kept as {copy}; take from that what you still want")
    write_atomically(target, text.encode())
    if mode is not None:
        with suppress(OSError):
            os.chmod(target, mode)


def _earlier_recipe(path: str) -> str:
    """Reads the file that is to be replaced. Raises UsageError unless that is a recipe, or empty."""
    way_out = "nothing was written: name another file, or - for stdout"
    if not os.path.isfile(path):
        raise UsageError(f"{path} is not a plain file, so {way_out}")
    try:
        if (text := read_text(path)).strip():
            parse_saved(text, path)
    except UsageError as error:
        raise UsageError(f"{error}. Since that file would be lost, {way_out}") from None
    return text
