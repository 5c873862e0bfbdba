"""CMake is too new or too old for the project.

**Cause.** CMake 4 refuses a `cmake_minimum_required` below 3.5. Or the project asks for a newer CMake than yours.

**What to do.** For the first, set `CMAKE_POLICY_VERSION_MINIMUM=3.5`. For the second, `pip install --upgrade cmake`.
"""

from nvccfix._base.messages import RUN
from nvccfix._faults.advice import advised_install, setting
from nvccfix._faults.signature import Signature, given

SIGNATURES = (
    Signature(
        "Compatibility with CMake < 3.5 has been removed from CMake.",
        (r"compatibility with cmake . [\d.]+ has been removed", r"add -dcmake_policy_version_minimum=3\.5 to try"),
        meaning="The project asks for a CMake so old that CMake 4 no longer imitates it.",
        advice=lambda e: f"Allow it: {setting(e, 'CMAKE_POLICY_VERSION_MINIMUM', '3.5')}.",
        repair=RUN,
    ),
    Signature(
        "Policy CMP0026 may not be set to OLD behavior because this version of CMake no longer supports it.",
        r"may not be set to old behavior",
        meaning="The project relies on behaviour that CMake 4 has dropped.",
        advice=lambda e: f"Use CMake 3: {advised_install(e, 'cmake==3.31.*')}.",
        when=given(program="cmake"),
    ),
    Signature(
        "CMake 3.26 or higher is required.  You are running version 3.22.1",
        (
            r"cmake [\d.]+ or (higher|newer|later) is required",
            r"cmake (version )?(>=\s?)?[\d.]+\+? (is )?required",
            r"requires (at least )?cmake (version )?(>=\s?)?\d",
            r"policy 'cmp\d+' is not known to this version",
            r"no cmake or cmake3 with version",
            r"unknown cmake command '(fetchcontent_makeavailable|target_link_(options|directories)|cmake_path|block"
            r"|add_compile_definitions|add_link_options)\b",
            r"but cmake does not know the compile flags to use",
            r"(cuda|cxx)_standard is set to invalid value '(17|20|23)",
            r"specified unknown feature '(cuda|cxx)_std_\d",
            r"could not create named generator visual studio \d\d 20",
            r"could not find cmake module file: \S*cuda",
            r"findcudatoolkit\.cmake' in cmake_module_path",
            r"^cuda_cublas_device_library( \(advanced\))?$",
        ),
        meaning="The project, or this toolkit, needs a newer CMake.",
        advice=lambda e: f"Install one: {advised_install(e, '--upgrade cmake')}.",
        when=given(program="cmake"),
    ),
)
