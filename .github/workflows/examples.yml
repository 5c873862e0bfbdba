name: Examples

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  demo:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # With no nvcc on the runner, the demo uses NVIDIA's wheel.
      - name: Build the examples
        if: runner.os == 'Linux'
        run: python -m tools.demo
      - name: Build the examples with real MSVC
        if: runner.os == 'Windows'
        shell: cmd
        run: |
          call "C:\Program Files\Microsoft Visual Studio\2022\Enterprise\VC\Auxiliary\Build\vcvarsall.bat" x64
          python -m tools.demo
      - name: Build from a plain prompt
        if: runner.os == 'Windows'
        shell: cmd
        run: |
          set NVCCFIX_NVCC=%CD%\.cache\cuda-wheel\nvidia\cu13\bin\nvcc.exe
          .venv\Scripts\nvccfix doctor || exit /b 1
          .venv\Scripts\nvccfix run -- cmake -S examples\gpu-arch -B build -G Ninja || exit /b 1
          .venv\Scripts\nvccfix run -- cmake --build build
