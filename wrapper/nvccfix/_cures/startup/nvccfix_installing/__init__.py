"""What nvccfix does inside pip, `python -m build` and the build backends that they and uv start.

That Python may be as old as 3.6, and has no nvccfix. The variables in `channel.py` say what to do.
"""


def start() -> None:
    from . import backend, frontend

    frontend.start()
    backend.start()
