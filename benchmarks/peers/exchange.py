"""The request that a peer reads from the benchmark command, and the reply that it writes."""

import json
import math
import re
import sys

import numpy as np

FUNCTIONS = ["sqrt", "exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh"]


class Case:
    """Points and queries have one column an axis; values and truth have one a field."""

    def __init__(self):
        request = json.load(sys.stdin)
        self.axes, self.time, self.fields = request["axes"], request["time"], request["fields"]
        self.equations = request["equations"]
        self.points, self.queries = (np.reshape(request[k], (-1, len(self.axes))).astype(float) for k in ("points", "queries"))
        self.values, self.truth = (np.reshape(request.get(k, []), (-1, len(self.fields))).astype(float) for k in ("values", "truth"))
        self.seconds = request.get("seconds")

    def terms(self) -> dict[str, tuple[int, tuple[int, ...]]]:
        """The field of each term in the equations, and the axes that it is differentiated along."""
        terms = {}
        for name in sorted(set(re.findall(r"(?<![\w.])[^\W\d]\w*", " ".join(self.equations)))):
            field, _, along = (name, "", "") if name in self.fields else name.rpartition("_")
            if field in self.fields and all(a in self.axes for a in along):
                terms[name] = self.fields.index(field), tuple(sorted(map(self.axes.index, along)))
            elif name not in [*self.axes, *FUNCTIONS, "pi"]:
                sys.exit(f"the peers cannot read {name!r}; write each derivative out, as in u_xx")
        return terms

    def residuals(self, library, coordinates, terms: dict) -> list:
        """Each equation's left side less its right, in NumPy or PyTorch. Package pde has vetted the text."""
        names = {f: getattr(library, f) for f in FUNCTIONS} | {"pi": math.pi} | dict(zip(self.axes, coordinates.T)) | terms
        sides = (re.split("=+", e.replace("^", "**")) for e in self.equations)
        return [eval(" - ".join(f"({side})" for side in pair), {"__builtins__": {}}, names) for pair in sides]


def reply(values: np.ndarray, setup: float, querying: float) -> None:
    print(json.dumps({"values": values.ravel().tolist(), "setup": setup, "querying": querying}, allow_nan=False))
