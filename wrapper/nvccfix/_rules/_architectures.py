"""Fits the GPU code that a command asks for to the toolkit."""

from __future__ import annotations

from nvccfix._command.architectures import (
    PTX,
    SYMBOLIC,
    Code,
    Request,
    UnreadableArchitecture,
    gencode,
    number_of,
    read_requests,
)
from nvccfix._command.model import INPUT, Command
from nvccfix._rules._gpu_code import VOLTA, is_removed, target_gpus
from nvccfix._rules.finding import Context, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nvccfix._toolchain.toolkit import CudaToolkit

_OUT_OF_STEP = "code for GPUs before Volta may rely on a warp's threads running in step, which they no longer do"


def refit(command: Command, context: Context) -> Iterator[Finding]:
    toolkit = context.toolchain.toolkit(command.nvcc)
    arch = command.value("-arch")
    if arch in SYMBOLIC and _is_refused(arch, toolkit, context):
        yield _spell_out(arch, command, context)
        return
    try:
        requests = read_requests(command)
    except UnreadableArchitecture as error:
        words = [word for argument in command.find("-arch", "-code", "-gencode") for word in argument.words]
        message = f"cannot tell which GPU architecture '{error}' means; write one such as sm_86"
        yield Finding(message, is_fatal=bool(toolkit.refusal(*words)))
        return
    changes = [f"read {request.arguments[-1]} as {request.spelled_codes}" for request in requests if request.is_changed]
    if supported := toolkit.architectures():
        names = sorted({name for request in requests for _, name in request.codes} - set(supported), key=number_of)
        if special := [name for name in names if not name.isdigit() and not is_removed(name, supported)]:
            yield Finding(f"{toolkit} has no sm_{special[0]}, and no other target can stand in for it", is_fatal=True)
            return
        changes += _fit(requests, supported, str(toolkit), command, context)
    if changes:
        edits = {old: new for request in requests if request.is_changed for old, new in request.edits().items()}
        yield Finding("; ".join(dict.fromkeys(changes)), edits, changes_result=True)


def _is_refused(word: str, toolkit: CudaToolkit, context: Context) -> bool:
    """Tells whether the toolkit refuses a word such as `native` or `all`.

    An old toolkit lacks the word, and `native` also fails for a GPU that the toolkit lacks.
    """
    if (toolkit.version() or SYMBOLIC[word]) < SYMBOLIC[word]:
        return True
    gpus = context.toolchain.gpus() if word == "native" else []
    return not set(map(str, gpus)) <= set(toolkit.architectures()) and bool(toolkit.refusal("-arch=native"))


def _spell_out(word: str, command: Command, context: Context) -> Finding:
    toolkit = context.toolchain.toolkit(command.nvcc)
    names = [str(gpu) for gpu in context.toolchain.gpus()] if word == "native" else toolkit.architectures()
    names = [name for name in names if word != "all-major" or name.endswith("0")]
    if not names:
        return Finding(f"{toolkit} has no -arch={word}, and no GPU was found to take its place", is_fatal=True)
    *earlier, last = command.find("-arch")
    spelled = [gencode(name, [("sm", name), (PTX, name)]) for name in names]
    message = f"{toolkit} refuses -arch={word}, which here means {', '.join(f'sm_{name}' for name in names)}"
    return Finding(message, {**{argument: [] for argument in earlier}, last: spelled}, changes_result=True)


def _fit(requests: list[Request], supported: list[str], toolkit: str, command: Command, context: Context) -> list[str]:
    """Changes the requests until the toolkit accepts them, and says how."""
    plain = sorted(filter(str.isdigit, supported), key=int)
    # PTX alone fails at the device link from compute_100 on, so separate compilation gets machine code too.
    links_objects = command.links and len(command.find(INPUT)) > len(command.sources())
    is_separate = command.value("-rdc") == "true" or command.has("-dc", "-dlink", "-dlto") or links_objects
    real_kind = "lto" if any(kind == "lto" for request in requests for kind, _ in request.codes) else "sm"
    asked_for = {code for request in requests for code in request.codes}
    with_ptx = [request for request in requests if any(kind == PTX for kind, _ in request.codes)]
    with_old_ptx = [request for request in with_ptx if number_of(request.virtual) < int(plain[0])]
    removed: set[str] = set()
    changes = []
    for request in requests:
        names = {request.virtual, *(name for _, name in request.codes)}.difference(supported)
        too_new = sorted((name for name in names if not is_removed(name, supported)), key=number_of)
        removed |= names.difference(too_new)
        codes = [code for code in request.codes if code[1] not in names]
        virtual = request.virtual
        if virtual in too_new:
            virtual = [name for name in plain if int(name) <= number_of(virtual)][-1]
        elif virtual in names:
            virtual = plain[0]
        if too_new:
            kinds = (real_kind, PTX) if is_separate or real_kind == "lto" else (PTX,)
            stand_ins = [(kind, virtual) for kind in kinds]
            codes += [code for code in stand_ins if code not in asked_for]
            asked_for.update(stand_ins)
            changes.append(f"{toolkit} has no sm_{too_new[-1]} yet, so it gets PTX for compute_{virtual}")
        request.change(virtual, codes)
    if removed:
        dropped = f"{toolkit} no longer builds for {', '.join(f'sm_{name}' for name in sorted(removed, key=number_of))}"
        left = [code for request in requests for code in request.codes]
        if not left and command.value("-arch") not in SYMBOLIC:
            # Where there can be only one target, and no PTX, it has to be that of the GPU.
            is_alone = command.has("-cubin") or (command.has("-dlto") and command.links_device_code)
            name = next((gpu for gpu in target_gpus(context) if is_alone and gpu in plain), plain[0])
            requests[-1].change(name, [(real_kind, name), (PTX, name)])
            changes.append(f"{dropped}; building for sm_{name} with PTX")
            if max(map(number_of, removed)) < VOLTA <= int(name) and _may_rely_on_steps(command, context):
                changes.append(_OUT_OF_STEP)
        elif with_old_ptx and not _has_portable_ptx(left, command):
            request = with_old_ptx[-1]
            request.change(request.virtual, [*request.codes, (PTX, request.virtual)])
            changes.append(f"{dropped}; dropped, and the only PTX is now for compute_{request.virtual}")
        else:
            changes.append(f"{dropped}; dropped")
    return changes


def _may_rely_on_steps(command: Command, context: Context) -> bool:
    """Tells code that is old in other ways too, or that has the `volatile` of a warp which does not synchronize."""
    texts = (context.toolchain.read(source) or b"" for source in command.sources())
    is_old = "removed-cuda-api" in context.settings.enabled and command.sources()
    return bool(is_old) or any(b"volatile" in text and b"__shared__" in text for text in texts)


def _has_portable_ptx(codes: list[Code], command: Command) -> bool:
    """Tells whether GPUs that are newer than the whole list have something to run."""
    return command.value("-arch").startswith("all") or any(kind == PTX and name.isdigit() for kind, name in codes)
