"""Print every benchmark, or those named: ``python -m benchmarks solver linear``."""

import sys

import pandas as pd

from benchmarks import accuracy, certificate, growth, linear, nonlinear, solver

SUITES = {
    module.__name__.removeprefix("benchmarks."): module.run
    for module in (solver, linear, nonlinear, growth, certificate, accuracy)
}

names = sys.argv[1:] or list(SUITES)
if not set(names) <= set(SUITES):
    sys.exit(f"Choose from {', '.join(SUITES)}.")
for name in names:
    print(f"\n== {name}", flush=True)
    table = pd.DataFrame(SUITES[name]())
    print(table.to_string(index=False, na_rep="", float_format="{:,.3f}".format))
