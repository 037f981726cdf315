"""A physics-informed network of four tanh layers, trained for a set time on one thread.

It fits the samples alone, then the samples and the equations with Adam, and spends
most of its time on both with L-BFGS.
"""

import itertools
import time

import numpy as np
import torch

from exchange import Case, reply

HIDDEN, COLLOCATION, BATCH = [48] * 4, 2048, 2048
SAMPLES_UNTIL, ADAM_UNTIL = 0.03, 0.15  # shares of the training time
PHYSICS_WEIGHT = 0.03  # the equations' first loss, over the samples' first root mean square miss
LOSS_SCALE = 1e4  # keeps L-BFGS above its built-in thresholds


class Network:
    def __init__(self, case: Case):
        self.case, self.terms = case, case.terms()
        everywhere = np.vstack([case.points, case.queries])
        self.middle, self.half = (everywhere.max(0) + everywhere.min(0)) / 2, np.ptp(everywhere, axis=0) / 2
        self.mean, self.spread = (torch.tensor(v).float() for v in (case.values.mean(0), case.values.std(0)))
        sizes = [len(case.axes), *HIDDEN, len(case.fields)]
        linear = [torch.nn.Linear(a, b) for a, b in itertools.pairwise(sizes)]
        for layer in linear:
            torch.nn.init.xavier_normal_(layer.weight, gain=torch.nn.init.calculate_gain("tanh"))
        self.layers = torch.nn.Sequential(*[m for layer in linear[:-1] for m in (layer, torch.nn.Tanh())], linear[-1])
        self.inputs, self.targets = self.scaled(case.points), (torch.tensor(case.values).float() - self.mean) / self.spread
        sobol = torch.quasirandom.SobolEngine(len(case.axes), scramble=True, seed=0)
        self.collocation = (2 * sobol.draw(COLLOCATION) - 1).requires_grad_()

    def scaled(self, points: np.ndarray) -> torch.Tensor:
        return torch.tensor((points - self.middle) / self.half).float()

    def fields(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.layers(inputs) * self.spread + self.mean

    def misfit(self) -> torch.Tensor:
        return (self.layers(self.inputs) - self.targets).square().mean()

    def violations(self) -> torch.Tensor:
        """The mean squared residual of each equation."""
        fields, gradients = self.fields(self.collocation), {}

        def derivative(field: int, along: tuple[int, ...]) -> torch.Tensor:
            if not along:
                return fields[:, field]
            lower = field, along[:-1]
            if lower not in gradients:
                (gradients[lower],) = torch.autograd.grad(derivative(*lower).sum(), self.collocation, create_graph=True)
            return gradients[lower][:, along[-1]] / self.half[along[-1]]

        points = torch.tensor(self.collocation.detach().numpy() * self.half + self.middle).float()
        residuals = self.case.residuals(torch, points, {name: derivative(*term) for name, term in self.terms.items()})
        return torch.stack([r.square().mean() for r in residuals])

    def train(self, seconds: float) -> float:
        """Returns the time that it took."""
        adam = torch.optim.Adam(self.layers.parameters(), 3e-3)
        lbfgs = torch.optim.LBFGS(
            self.layers.parameters(), max_iter=50, history_size=50, tolerance_grad=0, tolerance_change=0, line_search_fn="strong_wolfe"
        )
        start = time.perf_counter()

        def descend(optimiser: torch.optim.Optimizer, loss, until: float) -> None:
            def evaluate() -> torch.Tensor:
                optimiser.zero_grad()
                value = loss()
                value.backward()
                return value

            while time.perf_counter() - start < until * seconds:
                optimiser.step(evaluate)

        def both() -> torch.Tensor:
            return LOSS_SCALE * (self.misfit() + weights @ self.violations())

        descend(adam, self.misfit, SAMPLES_UNTIL)
        weights = (PHYSICS_WEIGHT * self.misfit().sqrt() / self.violations()).detach()
        descend(adam, both, ADAM_UNTIL)
        descend(lbfgs, both, 1)
        return time.perf_counter() - start

    @torch.no_grad()
    def predict(self, queries: np.ndarray) -> tuple[np.ndarray, float]:
        """Returns the fields, and the shortest of a few times that they took."""
        batches, times = self.scaled(queries).split(BATCH), []
        for _ in range(3):
            start = time.perf_counter()
            values = [self.fields(batch) for batch in batches]
            times.append(time.perf_counter() - start)
        return torch.cat(values).numpy(), min(times)


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.manual_seed(0)
    case = Case()
    network = Network(case)
    training = network.train(case.seconds)
    values, querying = network.predict(case.queries)
    reply(values, training, querying)
