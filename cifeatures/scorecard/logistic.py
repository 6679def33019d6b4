"""Logistic regression with a ridge penalty, for two classes or many, by Newton's method.

Two classes have one output, the log-odds of the second. More have an output each, and the softmax
turns those into probabilities. Losses are in nats.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from cifeatures.caching import cached
from cifeatures.data.attributes import Codes
from cifeatures.information import Floats
from cifeatures.parallel.stopping import checkpoint

NO_PENALTY = 1e-4  # as good as none, but the weights stay finite when the classes are separable
TOLERANCE = 0.02  # nats an output that a further step of Newton's method would gain
FEW_OUTPUTS = 6  # more than this share one approximate curvature
MAX_STEPS, MAX_CONJUGATE_STEPS = 30, 8


def probabilities(log_odds: Floats) -> Floats:
    """(n_rows, n_outputs)"""
    if log_odds.shape[1] == 1:
        return expit(log_odds)
    odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def by_class(outputs: Floats) -> Floats:
    """Probabilities with a column for every class."""
    return np.hstack([1 - outputs, outputs]) if outputs.shape[1] == 1 else outputs


@dataclass(frozen=True, eq=False)
class Regression:
    """The classes regressed on some variables, of which the first is the constant 1."""

    targets: Floats  # (n_rows, n_outputs): 1 for the row's class
    row_weights: Floats  # (n_rows, 1)
    design: Floats  # (n_variables, n_rows)
    penalties: Floats  # (n_variables,): the precision of each weight's Gaussian prior
    weights: Floats  # (n_variables, n_outputs)

    @classmethod
    def on_constant(cls, y: Codes, n_classes: int, row_weights: Floats) -> "Regression":
        targets = (y[:, None] == np.arange(n_classes == 2, n_classes)).astype(float)
        logs = np.log(np.bincount(y, row_weights, n_classes) + NO_PENALTY)
        weights = logs[1:] - logs[0] if n_classes == 2 else logs - logs.mean()
        constant = np.ones((1, len(y)))
        return cls(targets, row_weights[:, None], constant, np.array([NO_PENALTY]), weights[None])

    def with_variables(self, values: Floats, penalties: Floats | float) -> "Regression":
        """With further variables (n_new, n_rows), whose weights start at 0."""
        return replace(
            self,
            design=np.vstack([self.design, values]),
            penalties=np.append(self.penalties, np.broadcast_to(penalties, len(values))),
            weights=np.vstack([self.weights, np.zeros((len(values), self.n_outputs))]),
        )

    def without(self, variable: int) -> "Regression":
        """The other weights move to make up for it, as far as the curvature tells."""
        covariances = self.covariances[:, variable].T
        weights = self.weights - covariances * self.weights[variable] / covariances[variable]
        kept = np.arange(len(weights)) != variable
        design, penalties = self.design[kept], self.penalties[kept]
        return replace(self, design=design, penalties=penalties, weights=weights[kept])

    def fitted(self) -> "Regression":
        """Newton's method, from the present weights. A step that overshoots is halved."""
        fit = self
        for _ in range(MAX_STEPS):
            checkpoint()
            if (fit._gradient * fit._newton_step).sum() / 2 < TOLERANCE * fit.degrees_of_freedom:
                break
            steps = (fit._newton_step / 2**k for k in range(20))
            trials = (replace(fit, weights=fit.weights + step) for step in steps)
            fit = next((trial for trial in trials if trial.loss < fit.loss), fit)
        return fit

    @property
    def n_outputs(self) -> int:
        return self.targets.shape[1]

    @property
    def degrees_of_freedom(self) -> int:
        """Of one variable. Adding the same to every class's weight changes nothing."""
        return max(self.n_outputs - 1, 1)

    @cached
    def log_odds(self) -> Floats:
        return self.design.T @ self.weights

    @cached
    def probabilities(self) -> Floats:
        return probabilities(self.log_odds)

    @cached
    def residuals(self) -> Floats:
        return self.row_weights * (self.targets - self.probabilities)

    @cached
    def unexplained(self) -> Floats:
        """The residuals, less the part that one more step of Newton's method would remove."""
        return self.residuals - self._change_in_fit(self._newton_step)

    @cached
    def variances(self) -> Floats:
        return self.row_weights * self.probabilities * (1 - self.probabilities)

    @cached
    def log_loss(self) -> float:
        """Minus the log-likelihood of the classes."""
        if self.n_outputs == 1:
            own = expit((2 * self.targets - 1) * self.log_odds)[:, 0]
        else:
            own = np.einsum("ij,ij->i", self.targets, self.probabilities)
        return float(-np.log(own + 1e-300) @ self.row_weights[:, 0])

    @cached
    def loss(self) -> float:
        return self.log_loss + float(self.penalties @ (self.weights**2).sum(axis=1)) / 2

    @cached
    def covariances(self) -> Floats:
        """(n_outputs, n_variables, n_variables): the inverse curvature, an output at a time."""
        weights, scales = self.row_curvatures
        curvatures = np.array([(self.design * by_row) @ self.design.T for by_row in weights])
        return np.linalg.inv(curvatures * scales[:, None, None] + np.diag(self.penalties))

    @cached
    def row_curvatures(self) -> tuple[Floats, Floats]:
        """The variances, a line an output; or for many outputs one line, and each one's scale."""
        if self.n_outputs <= FEW_OUTPUTS:
            return self.variances.T, np.ones(self.n_outputs)
        totals = self.variances.sum(axis=0)
        return self.variances.mean(axis=1)[None], totals / (totals.mean() + 1e-300)

    @property
    def weight_variances(self) -> Floats:
        return np.diagonal(self.covariances, axis1=1, axis2=2).T

    def losses_if_dropped(self) -> Floats:
        """What dropping each variable would cost, by Wald's approximation."""
        by_output = self.weights**2 / self.weight_variances / 2
        return by_output.sum(axis=1) * self.n_outputs / self.degrees_of_freedom

    def over_outputs(self, gains: Floats) -> Floats:
        """Gains (..., n_outputs) of each class against the rest, as one gain for all of them."""
        return gains.sum(axis=-1) * self.degrees_of_freedom / self.n_outputs

    @cached
    def _gradient(self) -> Floats:
        return self.design @ self.residuals - self.penalties[:, None] * self.weights

    def _change_in_fit(self, step: Floats) -> Floats:
        """How a small step of the weights moves the rows' weighted probabilities."""
        if self.n_outputs == 1:
            return self.variances * (self.design.T @ step)
        moved = self.probabilities * (self.design.T @ step)
        return self.row_weights * (moved - self.probabilities * moved.sum(axis=1, keepdims=True))

    @cached
    def _newton_step(self) -> Floats:
        """With many classes the curvature is too large to invert, so use conjugate gradients."""

        def solved_by_output(vector: Floats) -> Floats:
            return np.einsum("cij,jc->ic", self.covariances, vector)

        rest = self._gradient
        direction = solved_by_output(rest)
        if self.n_outputs == 1:
            return direction
        step, size = np.zeros_like(rest), (rest * direction).sum()
        for _ in range(MAX_CONJUGATE_STEPS):
            if size < TOLERANCE * self.degrees_of_freedom / 10:
                break
            curved = self.design @ self._change_in_fit(direction)
            curved += self.penalties[:, None] * direction
            length = size / (direction * curved).sum()
            step, rest = step + length * direction, rest - length * curved
            solved, last_size = solved_by_output(rest), size
            size = (rest * solved).sum()
            direction = solved + size / last_size * direction
        return step
