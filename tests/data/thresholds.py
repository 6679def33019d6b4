"""Concepts over thresholds, for the tests and the benchmark of binning."""

import numpy as np
import pandas as pd

# Each takes uniform columns u and a nominal column of six values.
CONCEPTS = {
    "one threshold": lambda u, kind: u[0] > 0.3,
    "narrow interval": lambda u, kind: (u[0] > 0.42) & (u[0] < 0.58),
    "centred XOR": lambda u, kind: (u[0] > 0.5) ^ (u[1] > 0.5),
    "off-centre XOR": lambda u, kind: (u[0] > 0.3) ^ (u[1] > 0.8),
    "half-centred XOR": lambda u, kind: (u[0] > 0.5) ^ (u[1] > 0.12),
    "threshold XOR nominal": lambda u, kind: (u[0] > 0.45) ^ (kind % 2 == 0),
    "XOR of three": lambda u, kind: (u[0] > 0.5) ^ (u[1] > 0.45) ^ (u[2] > 0.55),
    "off-centre XOR of three": lambda u, kind: (u[0] > 0.3) ^ (u[1] > 0.65) ^ (u[2] > 0.4),
    "interval XOR threshold": lambda u, kind: ((u[0] > 0.2) & (u[0] < 0.7)) ^ (u[1] > 0.5),
    "3 x 3 chessboard": lambda u, kind: (u[0] * 3 // 1 + u[1] * 3 // 1) % 2 == 0,
    "XOR or XOR": lambda u, kind: ((u[0] > 0.4) ^ (u[1] > 0.5)) | ((u[2] > 0.6) ^ (u[3] > 0.5)),
}


def sample(concept, n_rows, seed, n_columns=20, noise=0.0):
    """Columns x0, x1, ... (the odd ones skewed) and `kind`, with 0/1 classes."""
    rng = np.random.default_rng(seed)
    u, kind = rng.random((n_columns - 1, n_rows)), rng.integers(6, size=n_rows)
    # The scales keep true thresholds off round numbers, which rounding would hit by luck.
    scaled = [np.exp(8 * x) if i % 2 else np.pi * (x + i + 1) for i, x in enumerate(u)]
    X = pd.DataFrame({f"x{i}": x for i, x in enumerate(scaled)})
    X["kind"] = np.array(list("abcdef"))[kind]
    return X, (CONCEPTS[concept](u, kind) ^ (rng.random(n_rows) < noise)).astype(np.int32)


def ceiling(attributes, concept, n_columns=20):
    """Accuracy, on new rows, of the best table over the bins of the columns that matter."""
    X, y = sample(concept, 10_000, seed=10**6, n_columns=n_columns)
    cells = np.zeros(len(y), int)
    for attribute in (*attributes[:4], *(attributes[-1:] if "nominal" in concept else ())):
        cells = cells * attribute.n_levels + attribute.encode(X[attribute.name])
    positives = np.bincount(cells, y)
    return np.maximum(positives, np.bincount(cells) - positives).sum() / len(y)
