"""A recipe and `env`, in Wine's cmd."""

import json

from tests.winlab.lab import windows_path

PRINT = "import json, os, sys\njson.dump(dict(os.environ), open(sys.argv[1], 'w'))"
SET = """\
import os, subprocess, sys
os.environ["_CL_"] = '/DA="a&b" /DB=%PATH% /DC=^(x)<|>! /DD=\\xe9'
sys.exit(subprocess.call("cmd /c inner.bat"))
"""
OLD = "#include <cuda_runtime_api.h>\nint speed(cudaDeviceProp *p) { return p->clockRate; }\n"


def test_cmd_gets_the_cures_and_its_own_settings_back(machine):
    machine.install("14.44.35207")
    machine.write("k.cu", OLD)
    assert machine.run("nvccfix nvcc -c k.cu").status != 0
    assert machine.run("nvccfix run -- nvcc -c k.cu && nvccfix save").status == 0
    (machine.folder / "k.obj").unlink()
    assert machine.run("nvccfix run --forget").status == 0
    apply, undo = (f"nvccfix env {option} > cures.bat\ncall cures.bat" for option in ("", "--undo"))
    machine.write("print.py", PRINT)
    done = machine.run(f"{apply}\nnvcc -arch=sm_52 -c k.cu")
    assert (done.status, (machine.folder / "k.obj").exists()) == (0, True), done.output
    assert windows_path(machine.temp) not in (machine.folder / "cures.bat").read_text()

    lines = ["python print.py before", apply, "python print.py once", apply, "python print.py twice", undo]
    machine.write("inner.bat", "\r\n".join(["@echo off", *lines, "python print.py after\r\n"]))
    machine.write("set.py", SET)
    done = machine.run("python set.py")
    seen = {name: json.loads((machine.folder / name).read_text()) for name in ("before", "once", "twice", "after")}
    assert seen["once"]["_CL_"].startswith(seen["before"]["_CL_"] + " "), done.output
    assert seen["twice"] == seen["once"]
    assert seen["after"] == seen["before"]
