"""Dates and durations as numbers that people can read, whatever type and unit they come in."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# What `pd.api.types.infer_dtype` calls them.
TIME_TYPES = ("date", "datetime", "datetime64", "period", "time", "timedelta", "timedelta64")


def times_as_numbers(column: pd.Series) -> NDArray[np.float64]:
    """Durations in days, and dates in years: 2 July 2021 is about 2021.5. NaT becomes NaN."""
    times = _numpy_times(column)
    if times.dtype.kind == "m":
        return times / np.timedelta64(1, "D")
    times = times.astype("datetime64[us]")  # in nanoseconds, a year's end could overflow
    year = times.astype("datetime64[Y]")
    length = (year + 1).astype(times.dtype) - year
    return 1970 + year.astype(np.int64) + (times - year) / length


def _numpy_times(column: pd.Series) -> NDArray[Any]:
    """A column of one of the `TIME_TYPES` as datetime64 in UTC, or as timedelta64."""
    match pd.api.types.infer_dtype(column.dropna()):
        case "timedelta" | "timedelta64":
            return pd.to_timedelta(column).to_numpy()
        case "time":  # of day
            return pd.to_timedelta(column.astype(object).map(str, na_action="ignore")).to_numpy()
        case "date":  # such as 9999-12-31, which is too late for nanoseconds
            return np.array(column.astype(object).where(column.notna(), None), "datetime64[us]")
        case "period":
            return pd.PeriodIndex(column).to_timestamp().to_numpy()
    return pd.to_datetime(column, utc=True, cache=False).dt.tz_localize(None).to_numpy()
