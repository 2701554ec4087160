"""Times a call of pytubular: package.py CALL [NAME=EXPRESSION]...

The named values are made before the clock starts.
"""

import json
import sys
import time
from typing import Any

import numpy as np
import pandas as pd
import pytubular

# As for the other interfaces, a short job is repeated and its quickest run counts.
MOST_RUNS, MOST_SECONDS = 5, 1


def main() -> None:
    call, *definitions = sys.argv[1:]
    names: dict[str, Any] = {"np": np, "pd": pd, **vars(pytubular)}
    for definition in definitions:
        name, expression = definition.split("=", 1)
        names[name] = eval(expression, names)
    code = compile(call, "call", "eval")
    runs: list[float] = []
    while len(runs) < MOST_RUNS and sum(runs) < MOST_SECONDS:
        began = time.perf_counter()
        eval(code, names)
        runs.append(time.perf_counter() - began)
    print(json.dumps({"seconds": min(runs)}))


if __name__ == "__main__":
    main()
