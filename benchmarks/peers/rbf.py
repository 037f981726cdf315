"""SciPy's RBFInterpolator, which knows no physics.

By default it is the thin-plate spline, with the axes scaled to a unit box. Given the
true answers, it is the best of a sweep that is scored on them, which no user could do.
The sweep is not timed.
"""

import itertools
import time
from typing import NamedTuple

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.spatial import KDTree

from exchange import Case, reply

NEIGHBORS, MOST_FOR_ONE_SYSTEM = 100, 2000
SWEEP_QUERIES, FINALISTS = 300, 3


class Setting(NamedTuple):
    stretch: float = 1  # of the last axis
    kernel: str = "thin_plate_spline"
    width: float = 1  # in distances to the 50th neighbour
    smoothing: float = 0


def interpolate(case: Case, rows: slice, setting: Setting) -> tuple[np.ndarray, float, float]:
    """Returns the values at some queries, the time to set up and the time to answer."""
    extent = np.ptp(case.points, axis=0)
    scale = np.r_[np.ones(len(case.axes) - 1), setting.stretch] / np.where(extent > 0, extent, 1)
    points, queries = ((p - case.points.min(0)) * scale for p in (case.points, case.queries[rows]))
    reach = np.median(KDTree(points).query(points[:: 1 + len(points) // 50], [min(50, len(points))])[0])
    neighbors = NEIGHBORS if len(points) > MOST_FOR_ONE_SYSTEM else None
    start = time.perf_counter()
    interpolator = RBFInterpolator(points / reach, case.values, neighbors, setting.smoothing, setting.kernel, 1 / setting.width)
    ready = time.perf_counter()
    return interpolator(queries / reach), ready - start, time.perf_counter() - ready


def tuned(case: Case) -> Setting:
    # With neighbours every query is a solve of its own, so the sweep sees only some.
    stride = 1 + len(case.queries) // SWEEP_QUERIES if len(case.points) > MOST_FOR_ONE_SYSTEM else 1

    def miss(setting: Setting, rows=slice(None, None, stride)) -> float:
        try:
            return np.linalg.norm(interpolate(case, rows, setting)[0] - case.truth[rows])
        except np.linalg.LinAlgError:
            return np.inf

    kernels = [("thin_plate_spline", 1), ("quintic", 1), *itertools.product(["gaussian", "inverse_multiquadric"], [0.35, 0.7, 1.4, 2.8])]
    shapes = [Setting(stretch, *kernel) for stretch in (0.12, 0.25, 0.5, 1, 2.5, 6) for kernel in kernels]
    sweep = sorted((s._replace(smoothing=smoothing) for s in shapes for smoothing in (1e-11, 1e-3, 1e-2, 0.1)), key=miss)
    return min([Setting(), *sweep[:FINALISTS]], key=lambda s: miss(s, slice(None)))


if __name__ == "__main__":
    case = Case()
    reply(*interpolate(case, slice(None), tuned(case) if len(case.truth) else Setting()))
