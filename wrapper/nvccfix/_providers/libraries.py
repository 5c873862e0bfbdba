"""Makes sure that a library of CUDA's is on this machine, and fetches it if need be."""

from collections.abc import Sequence

from nvccfix._base import components
from nvccfix._base.components import COMPONENTS, install_command
from nvccfix._base.programs import WINDOWS
from nvccfix._base.releases import Version
from nvccfix._cures.cure import Build, Declined
from nvccfix._providers.fetching import not_fetched
from nvccfix._recipe.needs import NO_RELEASE, Component
from nvccfix._toolchain.fetch.pins import PLATFORM, STATIC, Pin
from nvccfix._toolchain.fetch.store import Fetched, fetched, pin_of
from nvccfix._toolchain.fetch.wants import FetchError, fetch_components, fetch_static_libraries
from nvccfix._toolchain.places import with_needed
from nvccfix._toolchain.supplies import Survey, real_toolkit, survey


class Libraries:
    """What a toolkit and its project's downloads offer. `found` is the survey of that so far."""

    def __init__(self, nvcc: str, needs: Sequence[Component], build: Build) -> None:
        self._nvcc, self._build = nvcc, build
        self._visible = _visible(needs, real_toolkit(nvcc).version() or NO_RELEASE, build.pins)
        self.found = survey(nvcc, build.python, self._visible)

    def require(self, need: Component) -> None:
        """Makes sure that the survey has the component."""
        component, build, version = COMPONENTS.get(need.name), self._build, self.found.version
        if not component or not version or not _lacking(need, component, self.found):
            return
        is_static, allowed, toolkit = _is_wanted_static(need), build.settings.fetch, self.found.toolkit
        wanted = [need.name, *(["culibos"] if is_static and version >= (13, 0) else [])]
        try:
            if names := [name for name in wanted if not self.found.has(name) or (WINDOWS and name == need.name)]:
                have = {*self.found.own, *self.found.elsewhere}
                self._add(fetch_components(names, version, allowed, have, build.pins))
            if is_static and _lacking(need, component, self.found):
                self._add([fetch_static_libraries(need.name, version, allowed, build.pins)])
        except FetchError as error:
            why = need.why or f"the build needs {component.title}"
            refusal = not_fetched(f"{why}, which this machine does not have for {toolkit}", error, build)
            raise (refusal if error.needs_consent else Declined(_with_shared(need, self.found, str(refusal)))) from None
        # NVIDIA's wheels for Windows, for one, have no import libraries.
        if missing := _lacking(need, component, self.found):
            command = install_command(component, version, "conda")
            advice = f"install it with NVIDIA's installer for {toolkit}" + (f", or `{command}`" if command else "")
            reason = f"the build needs {missing}, which the {component.title} on this machine lacks; {advice}"
            raise Declined(_with_shared(need, self.found, reason))

    def _add(self, entries: Sequence[Fetched]) -> None:
        self._visible += entries
        self.found = survey(self._nvcc, self._build.python, self._visible)


def _visible(needs: Sequence[Component], cuda: Version, pins: Sequence[Pin]) -> list[str | Fetched]:
    """Lists the downloads that the build may see. A pin hides every other download of its name."""
    names = [name for need in needs for name in download_names(need)]
    pins = [pin for pin in pins if pin.platform == PLATFORM and pin.cuda[0] == cuda[0]]
    entries = [entry for entry in fetched() if not entry.lost_file()] if pins else []
    pinned: dict[str, Fetched | None] = {}
    for pin in pins:
        entry = next((each for each in entries if pin.is_met_by(pin_of(each))), None)
        component = COMPONENTS.get(pin.name)
        if entry or not component or not component.in_toolkit or pin.cuda == cuda:  # or no fetch would heed it
            pinned.setdefault(pin.name, entry)
    visible: list[str | Fetched] = []
    for name in sorted(with_needed(names)):
        if name in pinned:
            visible += filter(None, [pinned[name]])
    return [*visible, *(name for name in names if name not in pinned)]


def _with_shared(need: Component, found: Survey, reason: str) -> str:
    """Adds what would link in place of a static library that cannot be had. Only the user can make that choice."""
    static = [name for name in need.libraries if "_static" in name and not found.library(name)]
    shared = [name.partition("_static")[0] for name in static]
    if not shared or not all(map(found.library, shared)):
        return reason
    new, old = (" ".join(f"-l{name}" for name in names) for names in (shared, static))
    return f"{reason}. Shared libraries would link: write `{new}` for `{old}`, and the same for any other"


def download_names(need: Component) -> list[str]:
    """Lists the downloads that a need lets the build see. Those of other projects stay out of its sight."""
    return [need.name, *([need.name + STATIC, "culibos"] if _is_wanted_static(need) else [])]


def _is_wanted_static(need: Component) -> bool:
    has_archives = need.name in COMPONENTS and COMPONENTS[need.name].static_conda and not WINDOWS
    return bool(has_archives) and any("_static" in library for library in need.libraries)


def _lacking(need: Component, component: components.CudaComponent, found: Survey) -> str:
    """Names what the need asks for and the survey lacks, if anything."""
    if component.name == "driver" and not WINDOWS:
        return "" if found.header("cuda.h") else "cuda.h"  # the stub is made from it
    if not found.has(component.name):
        return component.title
    if component.headers and not found.header(component.headers[0]):
        return ""  # it is in the system's own folders
    is_linked = WINDOWS and not need.headers and need.why
    libraries = need.libraries or (component.libraries[:1] if is_linked else ())
    missing = [header for header in need.headers if not found.header(header)]
    missing += [
        f"{name}.lib" if WINDOWS else f"lib{name}"
        for name in libraries
        if not found.library(name) and component.name != "nvml"
    ]
    return missing[0] if missing else ""
