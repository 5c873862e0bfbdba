"""Hands linker flags to nvcc so that they act as they would on g++'s command line.

nvcc sorts a link line into -Xcompiler flags, input files, -Xlinker flags and -l libraries. Only the -Xlinker flags keep
their order, so all whose place matters becomes one of those.
"""

from __future__ import annotations

from nvccfix._command.ld_options import acts_on_objects, depends_on_order, is_group_mark, takes_value
from nvccfix._command.model import INPUT, UNKNOWN, Argument, Command
from nvccfix._command.quoting import QuotingError, escape, read_paths, scan_shell, split_list, unescape
from nvccfix._rules._cut_flags import AmbiguousFlag, rejoined

# The dynamic loader expands these, so they must get past nvcc's shell.
_LOADER_WORDS = ("$ORIGIN", "${ORIGIN}", "$LIB/", "${LIB}", "$PLATFORM", "${PLATFORM}")
_BARE_OPTIONS = ("-z", "-rpath", "-T", "-u")


def is_linker_flag(argument: Argument) -> bool:
    word = argument.words[0]
    return argument.option == UNKNOWN and (word.startswith("-Wl,") or (word in _BARE_OPTIONS and bool(argument.value)))


def linker_argument(flags: list[str], option: str = "-Xlinker") -> Argument:
    return Argument.of(option, ",".join(map(_spelled, flags)))


def _spelled(flag: str) -> str:
    """Quotes a linker flag if need be. nvcc pastes it into a shell command, and escapes only `$`."""
    if flag and all(character.isalnum() or character in "-_=+./:@%${}" for character in flag):
        return flag
    return '"' + flag.replace("\\", "\\\\").replace('"', '\\"').replace("`", "\\`") + '"'


def separate(argument: Argument) -> tuple[list[Argument], list[str]]:
    """Splits an -Xcompiler into what stays for the compiler, and the flags for the linker. Raises AmbiguousFlag."""
    kept, flags = [], []
    for item in rejoined(argument.value):
        try:
            pairs = scan_shell(unescape(item))
        except QuotingError:
            pairs = []
        moved = [word for _, word in pairs if _can_move(word)]
        flags += [flag for word in moved for flag in word.split(",")[1:]]
        kept.append(escape(" ".join(token for token, word in pairs if word not in moved)) if moved else item)
    value = ",".join(filter(None, kept) if flags else kept)
    return [argument.with_value(value)] if value else [], flags


def _can_move(word: str) -> bool:
    """Tells whether a word is a -Wl flag that can move to -Xlinker.

    What nvcc's shell is meant to expand must stay in -Xcompiler.
    """
    if not word.startswith("-Wl,"):
        return False
    rest = word
    for loader_word in _LOADER_WORDS:
        rest = rest.replace(loader_word, "")
    is_expanded = "$" in rest or "`" in rest
    if is_expanded and (rest != word or depends_on_order(word.split(",")[1:])):
        raise AmbiguousFlag(word)
    return not is_expanded


def relink(command: Command, has_cut_flags: bool) -> tuple[dict[Argument, list[Argument]], list[Argument]]:
    """Gives the edits and additions that hand a command's linker flags to -Xlinker.

    A whole flag in -Xcompiler was written for nvcc, and moves only along with cut ones.
    """
    edits: dict[Argument, list[Argument]] = {}
    flags: dict[Argument, list[str]] = {}
    for argument in command.find(UNKNOWN, "-Xcompiler", "-Xlinker"):
        if argument.option == "-Xlinker":
            flags[argument] = [item.strip('"') for item in split_list(argument.value) if item]
        elif is_linker_flag(argument):
            flags[argument] = list(argument.words) if argument.value else argument.words[0].split(",")[1:]
            edits[argument] = _to_linker(flags[argument])
        elif argument.option == "-Xcompiler" and has_cut_flags and "-Wl" in argument.value:
            kept, flags[argument] = separate(argument)
            if flags[argument] or [each.value for each in kept] != [argument.value]:
                edits[argument] = kept + _to_linker(flags[argument])
    if command.links:
        edits.update(_moved_inputs(command, flags))
    inputs = command.find(INPUT)
    if inputs and all(argument in edits for argument in inputs):  # nvcc insists on an input of its own
        return edits, [Argument.of("-x", "c++"), Argument(INPUT, "/dev/null", ("/dev/null",))]
    return edits, []


def _to_linker(flags: list[str]) -> list[Argument]:
    """Makes the -Xlinker argument for flags, less those that mark a group.

    nvcc makes the whole line one group, and gold and lld refuse a group inside it.
    """
    flags = [flag for flag in flags if not is_group_mark(flag)]
    return [linker_argument(flags)] if flags else []


def _moved_inputs(command: Command, flags: dict[Argument, list[str]]) -> dict[Argument, list[Argument]]:
    is_ordered = depends_on_order([flag for each in flags.values() for flag in each])
    edits = {}
    moves_objects = wants_value = False
    for argument in command.find(UNKNOWN, "-Xcompiler", "-Xlinker", INPUT, "-l"):
        if own := flags.get(argument):
            moves_objects |= any(map(acts_on_objects, own))
            wants_value = takes_value(own[-1]) and not (len(own) > 1 and takes_value(own[-2]))
        elif argument.option == INPUT and wants_value:  # as in `-Wl,-soname libx.so`
            edits[argument], wants_value = [linker_argument([argument.value])], False
        elif is_ordered and (words := _linked_words(argument, command, moves_objects)):
            edits[argument] = [linker_argument(words)]
            if argument.option == "-l" or argument.value.endswith((".a", ".o")):  # it may hold device code too
                edits[argument].append(linker_argument(words, "-Xnvlink"))
            moves_objects = True
    return edits


def _linked_words(argument: Argument, command: Command, with_objects: bool) -> list[str]:
    """Gives the linker's words for an input or a -l.

    Nothing for what must stay with nvcc: a source, or an object that is in front of all libraries anyway.
    """
    if argument.option == "-l":
        return [f"-l{name}" for name in read_paths(argument.value, windows=False)]
    path = argument.value
    if argument.option != INPUT or command.language(path) or path.endswith((".ptx", ".cubin", ".fatbin", ".i", ".ii")):
        return []
    return [path] if with_objects or path.endswith((".a", ".so")) or ".so." in path else []
