"""The project's own pybind11 is too old for this Python.

**Cause.** Python 3.11 hid the fields of its frames, which pybind11 used before release 2.9. Projects keep a copy of it,
often in `third_party`, or ask for an old release.

**What to do.** Replace the copy with pybind11 2.10 or later, or build with Python 3.10 or older.
"""

from nvccfix._base.messages import RUN
from nvccfix._faults.signature import Signature

_IN_PYBIND11 = r"pybind11[/\\][\w./\\]+\.h[:(][\d:,)]+ ?:? error"

SIGNATURES = (
    Signature(
        "third_party/pybind11/include/pybind11/cast.h:442:36: error: invalid use of incomplete type ‘PyFrameObject’",
        (
            rf"{_IN_PYBIND11}.*(incomplete|undefined) (class )?type '(pyframeobject|(struct )?_frame)\b",
            rf"{_IN_PYBIND11}.*no member named 'frame\b",
            rf"{_IN_PYBIND11}.*'_ts' has no member 'frame\b",
            rf"{_IN_PYBIND11} c2039: 'frame'",
        ),
        meaning="The pybind11 that this project builds with is too old for Python 3.11 and later.",
        advice="Replace it with pybind11 2.10 or later, or build with Python 3.10 or older.",
        repair=RUN,
    ),
)
