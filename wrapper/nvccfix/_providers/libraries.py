"""Makes sure that a library of CUDA's is on this machine, and fetches it if need be."""

from collections.abc import Callable

from nvccfix._base import components
from nvccfix._base.components import COMPONENTS, install_command
from nvccfix._base.programs import WINDOWS
from nvccfix._cures.cure import Build, Declined
from nvccfix._providers.fetching import not_fetched
from nvccfix._recipe.needs import Component
from nvccfix._toolchain.fetch.pins import STATIC
from nvccfix._toolchain.fetch.wants import FetchError, fetch_components, fetch_static_libraries
from nvccfix._toolchain.supplies import Survey


def with_component(need: Component, found: Survey, look_again: Callable[[], Survey], build: Build) -> Survey:
    """Gives a survey that has the component."""
    component = COMPONENTS.get(need.name)
    if not component or not found.version or not _lacking(need, component, found):
        return found
    is_static = _is_wanted_static(need)
    wanted = [need.name, *(["culibos"] if is_static and found.version >= (13, 0) else [])]
    version, allowed = found.version, build.settings.fetch
    try:
        if names := [name for name in wanted if not found.has(name) or (WINDOWS and name == need.name)]:
            fetch_components(names, version, allowed, have={*found.own, *found.elsewhere})
            found = look_again()
        if is_static and _lacking(need, component, found):
            fetch_static_libraries(need.name, version, allowed)
            found = look_again()
    except FetchError as error:
        why = need.why or f"the build needs {component.title}"
        raise not_fetched(f"{why}, which this machine does not have for {found.toolkit}", error, build) from None
    if missing := _lacking(need, component, found):  # NVIDIA's wheels for Windows, for one, have no import libraries
        command = install_command(component, found.version, "conda")
        advice = f"install it with NVIDIA's installer for {found.toolkit}" + (f", or `{command}`" if command else "")
        raise Declined(f"the build needs {missing}, which the {component.title} on this machine lacks; {advice}")
    return found


def download_names(need: Component) -> list[str]:
    """Lists the downloads that a need lets the build see. Those of other projects stay out of its sight."""
    return [need.name, *([need.name + STATIC, "culibos"] if _is_wanted_static(need) else [])]


def _is_wanted_static(need: Component) -> bool:
    has_archives = need.name in COMPONENTS and COMPONENTS[need.name].static_conda and not WINDOWS
    return bool(has_archives) and any("_static" in library for library in need.libraries)


def _lacking(need: Component, component: components.Component, found: Survey) -> str:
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
