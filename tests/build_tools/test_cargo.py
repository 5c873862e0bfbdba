"""Crates whose build script compiles C and CUDA. They depend on no other crate, so nothing is downloaded."""

import os
from pathlib import Path

import pytest

from tests.build.mixing import RIGHT, printed, write_sources
from tests.support import RUN, need
from tests.toolchain.machines import Machine

SCRIPT = """\
fn main() {{
    let out = std::env::var("OUT_DIR").unwrap();
    let line = format!("cd {{out}} && {compile} && ar rcs lib{name}.a *.o");
    assert!(std::process::Command::new("sh").args(["-c", &line]).status().unwrap().success());
    println!("cargo:rerun-if-changed=build.rs\\ncargo:rustc-link-search={{out}}\\ncargo:rustc-link-lib=static={name}");
    {more}
}}
"""
CALLS = 'extern "C" { fn answer() -> i32; }\nfn main() { print!("{}", unsafe { answer() }); }\n'


@pytest.fixture(autouse=True)
def cargo(project, monkeypatch):
    need("cargo", "`apt install cargo`")
    monkeypatch.setenv("RUSTUP_HOME", os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")))
    monkeypatch.setenv("CARGO_HOME", str(project / ".cargo-home"))
    monkeypatch.delenv("CARGO_TARGET_DIR", raising=False)


def crate(project, folder, name, compile, source, more="", needs=""):
    manifest = f'[package]\nname = "{name}"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\n{needs}\n'
    project.write(f"{folder}/Cargo.toml", manifest)
    project.write(f"{folder}/build.rs", SCRIPT.format(name=name, compile=compile, more=more))
    project.write(f"{folder}/src/{'main' if source else 'lib'}.rs", source)


def test_a_crate_gets_nvcc_old_headers_and_a_library_to_link(project, monkeypatch):
    machine = Machine(project, monkeypatch)
    machine.nvcc_wheel()
    machine.wheel("cublas", answer=4)
    project.write("a.c", "#include <cublas_v2.h>\nuint32_t answer(void) { return cublasGetVersion(); }\n")
    crate(project, ".", "app", f"nvcc -c {project / 'a.c'}", CALLS, 'println!("cargo:rustc-link-lib=cublas");')
    machine.fails(["cargo", "build"], "nvcc: not found")
    assert "with wrong-toolkit" in machine.builds("cargo", "build")
    assert machine.starts("target/debug/app") == "4"


@pytest.mark.large
def test_the_script_of_a_crate_with_a_stale_object_runs_again(project):
    start = f"cc {write_sources(project)} -Dmain=answer -c {project.folder}"
    crate(project, "device", "device", f"{start}/device.c {project / 'runtime.c'}", "")
    source = 'extern crate device;\nextern "C" { fn answer(); }\nfn main() { unsafe { answer() } }\n'
    crate(project, ".", "app", f"{start}/main.c", source, needs='device = { path = "device" }')
    project.fails("cargo build", "clockRate")
    project.succeeds(f"{RUN} cargo build")
    assert printed(project, "target/debug/app") == RIGHT
    assert "Compiling" not in project.succeeds(f"{RUN} cargo build").stderr
