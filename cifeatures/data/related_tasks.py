"""Related tasks: CNF functions that draw their clauses from one pool, as in the FLIP paper."""

from dataclasses import dataclass
from math import comb

import numpy as np
import pandas as pd

from cifeatures.data.concepts import span
from cifeatures.errors import DataError

Clause = tuple[tuple[str, int], ...]  # holds if any of these attributes has its value


@dataclass(frozen=True)
class RelatedCNFs:
    """A family of tasks over Boolean attributes. The paper does not give `n_attributes`."""

    n_clauses: int = 4  # in each task
    clause_length: int = 3
    pool_size: int = 10
    n_attributes: int = 16

    def __post_init__(self) -> None:
        if not 1 <= self.clause_length <= self.n_attributes:
            raise DataError(f"A clause needs from 1 to {self.n_attributes} literals.")
        if not 1 <= self.n_clauses <= self.pool_size:
            raise DataError(f"A task needs from 1 to {self.pool_size} clauses, the pool's size.")
        n_possible = comb(self.n_attributes, self.clause_length) * 2**self.clause_length
        if self.pool_size > n_possible:
            raise DataError(f"There are only {n_possible} such clauses. Make the pool smaller.")

    def draw_tasks(self, n_tasks: int, rng: np.random.Generator) -> list[list[Clause]]:
        """A new pool of distinct clauses, and each task's choice from it."""
        names = span(1, self.n_attributes)
        pool: list[Clause] = []
        while len(pool) < self.pool_size:
            columns = np.sort(rng.choice(self.n_attributes, self.clause_length, replace=False))
            clause = tuple((names[column], int(rng.integers(2))) for column in columns)
            if clause not in pool:
                pool.append(clause)
        return [
            [pool[i] for i in rng.choice(self.pool_size, self.n_clauses, replace=False)]
            for _ in range(n_tasks)
        ]

    def draw(
        self, n_tasks: int, n_rows: int, rng: np.random.Generator
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Uniform random rows `X`, and `Y` with a column of 0s and 1s for each new task."""
        tasks = self.draw_tasks(n_tasks, rng)
        bits = rng.integers(2, size=(self.n_attributes, n_rows))
        X = dict(zip(span(1, self.n_attributes), bits, strict=True))
        Y = {
            f"task {number}": np.all(
                [np.any([X[name] == bit for name, bit in clause], axis=0) for clause in task],
                axis=0,
            )
            for number, task in enumerate(tasks, 1)
        }
        return pd.DataFrame(X), pd.DataFrame(Y).astype(int)


PAPER_FAMILIES = {
    "4 clauses of 3 literals, pool of 10": RelatedCNFs(4, 3, 10),
    "10 clauses of 4 literals, pool of 20": RelatedCNFs(10, 4, 20),
}
