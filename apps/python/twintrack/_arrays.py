"""Consecutive events as arrays under the names of their datasets in a file: "events/id", "tracks/offsets", ..."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = dict[str, Array]
Path = str | os.PathLike[str]


def stored_tables(part: Arrays) -> list[str]:
    """The tables whose rows are grouped by event."""
    return [name.removesuffix("/offsets") for name in part if name.endswith("/offsets")]


def stored_columns(part: Arrays, table: str) -> Arrays:
    """One table's columns, under their own names."""
    prefix = table + "/"
    return {
        name.removeprefix(prefix): values
        for name, values in part.items()
        if name.startswith(prefix) and name != prefix + "offsets"
    }


def counts_of(part: Arrays, table: str) -> Array:
    """The number of each event's rows."""
    return np.diff(part[table + "/offsets"].astype(np.int64))


def offsets_of(counts: Array) -> NDArray[np.int64]:
    """Where each of consecutive runs of these lengths starts, and then their sum."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, dtype=np.int64, out=offsets[1:])
    return offsets


def ranks_in(counts: Array) -> NDArray[np.int64]:
    """Each row's position in its own run, for consecutive runs of these lengths."""
    offsets = offsets_of(counts)
    return np.arange(offsets[-1]) - np.repeat(offsets[:-1], counts)


def events_between(part: Arrays, first: int, last: int) -> Arrays:
    """Views of the events first, ..., last - 1."""
    if first == 0 and last == len(part["events/id"]):
        return part
    views = {f"events/{name}": values[first:last] for name, values in stored_columns(part, "events").items()}
    for table in stored_tables(part):
        offsets = part[table + "/offsets"][first : last + 1]
        views[table + "/offsets"] = offsets - offsets[0]
        for name, values in stored_columns(part, table).items():
            views[f"{table}/{name}"] = values[offsets[0] : offsets[-1]]
    return views


def concatenated(tables: Iterable[Arrays]) -> Arrays:
    """A copy of the rows of at least one table, which all have the same columns."""
    pieces = list(tables)
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
