"""vcvars runs and time for each compile under Wine: `.venv/bin/python -m tests.winlab.benchmark`."""

import statistics
import time

from tests.winlab import lab
from tests.winlab.machine import Machine

ROUNDS = 9


def main():
    with lab.running():
        machine = Machine()
        studio = machine.install("14.39.33519")
        line = f'nvcc -ccbin "{studio.cl()}" -c k.cu'
        rows = {
            f"{prompt_name} prompt, {name}": (f"{launcher} {line}", prompt)
            for prompt_name, prompt in (("plain", ""), ("x64", studio.prompt()))
            for name, launcher in (("nvcc alone", ""), ("behind nvccfix", "nvccfix"))
        }
        samples = {name: [] for name in rows}
        for _ in range(ROUNDS + 1):
            for name, arguments in rows.items():
                start = time.perf_counter()
                outcome = machine.run(*arguments)
                assert outcome.status == 0, outcome.output
                samples[name].append((time.perf_counter() - start, len(outcome.vcvars_runs)))
    print("| Compile | vcvars runs | Median s |\n|---|--:|--:|")
    for name, (_, *warm) in samples.items():
        print(f"| {name} | {max(runs for _, runs in warm)} | {statistics.median(seconds for seconds, _ in warm):.2f} |")


if __name__ == "__main__":
    main()
