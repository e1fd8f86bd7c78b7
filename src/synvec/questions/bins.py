"""Cuts a column of numbers or dates into bins."""

from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from omegaconf import ListConfig

from synvec.errors import SynvecError, check_number


def binned(values: pd.Series, bins: Any) -> pd.Series:
    """Return each value's interval, which has its lower edge and not its upper one.

    `bins` is a list of edges, or a width whose multiples are the edges.
    """
    numbers = values.map(_as_number).astype(float)
    if isinstance(bins, ListConfig):
        edges = pd.to_numeric(list(bins), errors="coerce")
    else:
        check_number("bins", bins, positive=True)
        steps = (numbers.dropna() / bins).round(9) // 1  # 0.3 / 0.1 is a little under 3
        edges = (np.union1d(steps, steps + 1) * bins).round(9)
    if len(edges) < 2 or not all(0 < step < np.inf for step in np.diff(edges)):
        raise SynvecError(
            "bins must be a width, or rising numbers such as 'bins=[1900,1950,2000]'. Dates are "
            f"cut in years, so 2020.5 is 1 July 2020. Got {bins}."
        )
    return pd.cut(numbers, edges, right=False, precision=9)


def _as_number(value: Any) -> Any:
    """Return a date in years, of which each month is a twelfth. A number stays as it is."""
    if isinstance(value, date):
        return value.year + (value.month - 1 + (value.day - 1) / 31) / 12
    return value
