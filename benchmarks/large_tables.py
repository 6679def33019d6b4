"""Generated tables that are hard on the dashboard's pages, each in a way of its own."""

import numpy as np
import pandas as pd


def nominal(n_rows: int = 100_000) -> pd.DataFrame:
    """50 columns of three values. Two pairs decide the class, and 5% of the classes are wrong."""
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=(n_rows, 50))
    truth = (codes[:, 3] == codes[:, 17]) | ((codes[:, 8] + codes[:, 30]) % 3 == 0)
    table = pd.DataFrame(np.array(["red", "green", "blue"])[codes]).add_prefix("c")
    return table.assign(**{"class": np.where(truth ^ (rng.random(n_rows) < 0.05), "yes", "no")})


def mixed(n_rows: int = 100_000) -> pd.DataFrame:
    """30 numeric and 20 nominal columns, 5% of cells missing and 20% of classes wrong."""
    rng = np.random.default_rng(0)
    numbers, codes = rng.normal(size=(n_rows, 30)).round(3), rng.integers(4, size=(n_rows, 20))
    truth = ((numbers[:, 0] > 0) ^ (numbers[:, 1] > 0.5)) | (codes[:, 0] == codes[:, 1])
    words = pd.DataFrame(np.array(["north", "east", "south", "west"])[codes]).add_prefix("c")
    table = pd.concat([pd.DataFrame(numbers).add_prefix("x"), words], axis="columns")
    table = table.mask(rng.random(table.shape) < 0.05)
    return table.assign(**{"class": np.where(truth ^ (rng.random(n_rows) < 0.2), "yes", "no")})


def crowded(n_rows: int = 20_000) -> pd.DataFrame:
    """50 classes, long names, 1,000 places that bear on the class and 5,000 people who do not."""
    rng = np.random.default_rng(0)
    codes, places = rng.integers(5, size=(n_rows, 12)), rng.integers(1000, size=n_rows)
    classes = (codes[:, 0] + codes[:, 1]) % 5 * 10 + places % 10
    classes = np.where(rng.random(n_rows) < 0.1, rng.integers(50, size=n_rows), classes)
    table = pd.DataFrame(np.array(list("vwxyz"))[codes]).add_prefix("the answer to question ")
    table["person"] = [f"person {number}" for number in rng.integers(5000, size=n_rows)]
    return table.assign(
        place=[f"place {place}" for place in places], **{"class": [f"kind {k}" for k in classes]}
    )


def wide(n_rows: int = 2000) -> pd.DataFrame:
    """10,000 columns of three values, of which one pair decides the class."""
    codes = np.random.default_rng(0).integers(3, size=(n_rows, 10_000))
    truth = (codes[:, 1234] + codes[:, 8765]) % 3 == 0
    return pd.DataFrame(codes).add_prefix("g").assign(**{"class": np.where(truth, "yes", "no")})


TABLES = {make.__name__: make for make in (nominal, mixed, crowded, wide)}
