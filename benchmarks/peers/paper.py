"""Problem (11) of the paper on Clarabel, for one field under one equation of order at most 2.

The unknowns are the value at the query and then, for the query and each neighbour, the
gradient, the upper triangle of the Hessian and the two slacks. Only Clarabel itself is
timed, and not the Python that assembles its matrices.
"""

import itertools
import sys
import time

import clarabel
import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from exchange import Case, reply

RHO, NEIGHBORS, TOLERANCE = 1e-9, 10, 1e-8
OBJECTIVE_SCALE = 2e4  # lifts an objective of about RHO above the solver's absolute tolerances
MOST_LINEARISATIONS = 8
TIME_STRETCH = 10  # keeps a fixed sensor's own history from filling a neighbourhood
COMPLEX_STEP = 1e-30


class Problem:
    def __init__(self, case: Case):
        self.case, self.terms, axes = case, case.terms(), range(len(case.axes))
        if len(case.fields) > 1 or len(case.equations) > 1 or any(len(along) > 2 for _, along in self.terms.values()):
            sys.exit("the paper's problem has one field and one equation, of order at most 2")
        self.pairs = list(itertools.combinations_with_replacement(axes, 2))
        self.derivatives = [(a,) for a in axes] + self.pairs
        self.width = len(self.derivatives) + 2
        self.repeats = np.array([1 + (a != b) for a, b in self.pairs])

    def inequalities(self, points: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows (7) to (10), and that no slack is negative. The first point is the query, with the value 0."""
        size, n, rows, limits = 1 + self.width * len(points), len(self.derivatives), [], []
        for i, j in itertools.combinations(range(len(points)), 2):
            xi, first, second = points[j] - points[i], 1 + self.width * i, 1 + self.width * j
            r, curvature = np.linalg.norm(xi), self.repeats * [xi[a] * xi[b] / 12 for a, b in self.pairs]
            row = np.zeros(size)
            row[0], row[first : first + n], row[second : second + n] = i == 0, [*xi / 2, *curvature], [*xi / 2, *-curvature]
            for origin in first, second:
                slack = np.zeros(size)
                slack[[first + n, second + n, origin + n + 1]] = r**5, r**5, r**4
                rows += [row - slack, -row - slack]
                limits += [values[j] - values[i], values[i] - values[j]]
        slacks = (1 + self.width * np.arange(len(points))[:, None] + [n, n + 1]).ravel()
        return np.vstack([rows, -np.eye(size)[slacks]]), np.r_[limits, np.zeros(len(slacks))]

    def equalities(self, points: np.ndarray, values: np.ndarray, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The equation at every point, linearised about theta."""
        nodes = np.arange(len(points))
        columns = {name: 1 + self.width * nodes + self.derivatives.index(along) for name, (_, along) in self.terms.items() if along}
        terms = {name: theta[columns[name]] if name in columns else np.r_[theta[0], values[1:]] for name in self.terms}
        rows = np.zeros((len(points), len(theta)))
        for name in terms:
            slope = self.case.residuals(np, points, terms | {name: terms[name] + COMPLEX_STEP * 1j})[0].imag / COMPLEX_STEP
            if name in columns:
                rows[nodes, columns[name]] += slope
            else:
                rows[0, 0] = slope[0]
        return rows, rows @ theta - self.case.residuals(np, points, terms)[0]

    def solve(self, query: np.ndarray, near: np.ndarray) -> tuple[float, float]:
        """Returns the value at the query, and the time that Clarabel took."""
        points, values = np.vstack([query, self.case.points[near]]), np.r_[0, self.case.values[near, 0]]
        rows, limits = self.inequalities(points, values)
        weights = np.r_[RHO, np.tile(np.r_[[RHO] * len(query), RHO * self.repeats, [1 + RHO] * 2], len(points))]
        objective = sparse.diags(OBJECTIVE_SCALE * weights).tocsc(), np.zeros(len(weights))
        cones = [clarabel.ZeroConeT(len(points)), clarabel.NonnegativeConeT(len(limits))]
        settings = clarabel.DefaultSettings()
        settings.verbose = False
        settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = TOLERANCE
        theta, spent = np.r_[values[1], np.zeros(len(weights) - 1)], 0.0
        for _ in range(MOST_LINEARISATIONS):
            physics, right = self.equalities(points, values, theta)
            constraints = sparse.csc_matrix(np.vstack([physics, rows])), np.r_[right, limits]
            start = time.perf_counter()
            solution = clarabel.DefaultSolver(*objective, *constraints, cones, settings).solve()
            spent += time.perf_counter() - start
            before, theta = theta[0], np.array(solution.x)
            if abs(theta[0] - before) < np.sqrt(TOLERANCE) * (1 + abs(theta[0])):
                break
        return theta[0], spent


def neighbors(case: Case) -> np.ndarray:
    """The paper gives no rule. These are the nearest, with time stretched if the sensors stay put."""
    is_time = np.array(case.axes) == case.time
    fixed = 2 * len(np.unique(case.points[:, ~is_time], axis=0)) <= len(case.points)
    scale = np.where(is_time & fixed, TIME_STRETCH, 1)
    return KDTree(case.points * scale).query(case.queries * scale, range(1, 1 + min(NEIGHBORS, len(case.points))))[1]


if __name__ == "__main__":
    case = Case()
    problem = Problem(case)
    values, times = np.transpose([problem.solve(query, near) for query, near in zip(case.queries, neighbors(case))])
    reply(values, 0, times.sum())
