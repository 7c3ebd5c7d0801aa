"""Takes the columns out of a caller's table, without copying those that are plain arrays already."""

import sys
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, Arrays, offsets_of
from .errors import InputError

Table = Any
"""A mapping of names to arrays, a structured array, a pandas or Arrow table, or an awkward array."""

# For each table of an events file, its columns and whether they are required.
_KNOWN = _core.event_columns()
_KNOWN["hits"] |= {"hit_id": False, "layer": False, "particle_id": False, "weight": False}
del _KNOWN["events"]["id"]
_OTHER_NAMES = dict.fromkeys(("event_id", "evt", "event_number", "event_nr", "entry"), "event") | {"q": "charge"}
# What Events derives for its own tables, and the numbers that uproot gives to the rows of an entry.
_REDUNDANT = {"particles": {"pt", "eta", "phi"}, "hits": {"subentry"}}
# The module converts these as it goes, on all cores.
_TAKEN_TYPES = {np.dtype(name) for name in ("f4", "f8", "u1", "u2", "i4", "u4", "i8", "u8")}


@dataclass
class Rows:
    """One table's rows. Either `offsets` or a column "event" tells their events, unless there is only one."""

    columns: Arrays = field(default_factory=dict)
    offsets: Array | None = None

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))


def take_tables(given: Mapping[str, Table]) -> dict[str, Rows]:
    """Takes the tables that are not None. "hits" may hold the others too, if it has a row for each event."""
    raw = {name: _raw_columns(table, name) for name, table in given.items() if table is not None}
    if any(_is_list(column) for column in raw["hits"].values()):
        for name, columns in _split_events(raw.pop("hits")).items():
            both = raw.get(name, {}).keys() & columns.keys()
            if both:
                raise InputError(f"the column {min(both)} of the {name} is given twice")
            raw[name] = raw.get(name, {}) | columns
    tables = {}
    for name, columns in raw.items():
        tables[name], unused = _rows_of(columns, name)
        if unused:
            warnings.warn(f"these columns of the {name} are not used: {', '.join(unused)}", stacklevel=4)
    return tables


def numbers(column: Any, name: str) -> Array:
    """A contiguous array of a type that the module takes."""
    if _is_awkward(column):
        column = column.to_numpy()
    if np.ma.is_masked(column):
        raise InputError(f"the column {name} has missing values")
    values = np.asarray(column)
    if values.dtype.kind not in "biuf":
        raise InputError(f"the column {name} must hold numbers alone, but its type is {values.dtype}")
    if values.ndim > 1:
        raise InputError(f"the column {name} must have one dimension, but its shape is {values.shape}")
    wide = np.dtype({"f": "float64", "u": "uint64"}.get(values.dtype.kind, "int64"))
    return np.require(values, values.dtype if values.dtype in _TAKEN_TYPES else wide, ("C", "A"))


def _is_awkward(value: Any) -> bool:
    return "awkward" in sys.modules and isinstance(value, sys.modules["awkward"].Array)


def _is_list(column: Any) -> bool:
    """Whether each row is an event's list."""
    if _is_awkward(column):
        return bool(column.layout.minmax_depth[0] > 1)
    if getattr(column, "dtype", None) == np.dtype(object):  # as uproot and pandas give lists
        return isinstance(next(iter(column), None), np.ndarray | list)
    return hasattr(getattr(column, "type", None), "value_field")


def _flattened(column: Any, name: str) -> tuple[Array, Any]:
    """The offsets of a column of lists, and all their values."""
    if _is_awkward(column):
        import awkward

        return offsets_of(numbers(awkward.num(column), name)), awkward.flatten(column)
    if hasattr(column, "dtype"):
        lists = [numbers(values, name) for values in column]
        filled = [values for values in lists if values.size > 0] or lists  # numpy takes an empty list for floats
        return offsets_of(np.array([values.size for values in lists])), np.hstack(filled)
    import pyarrow.compute

    if column.null_count > 0:
        raise InputError(f"the column {name} has missing values")
    return offsets_of(np.asarray(pyarrow.compute.list_value_length(column))), pyarrow.compute.list_flatten(column)


def _raw_columns(table: Table, name: str) -> dict[str, Any]:
    if isinstance(table, Mapping):
        return dict(table)
    if isinstance(table, np.ndarray) and table.dtype.names:
        return {key: table[key] for key in table.dtype.names}
    if isinstance(table, np.ndarray) and table.shape[1:] == (3,):
        return dict(zip("xyz", table.T, strict=True))
    if _is_awkward(table):
        return {key: table[key] for key in table.fields}
    if hasattr(table, "schema") and hasattr(table, "column_names"):
        columns = list(zip(table.column_names, table.columns, strict=True))
    elif hasattr(table, "index") and hasattr(table, "columns"):
        levels = [key for key in table.index.names if key is not None and key not in table.columns]
        columns = [*((key, table.index.get_level_values(key)) for key in levels), *table.items()]
    else:
        raise TypeError(
            f"the {name} must be a mapping of names to arrays, a structured array, an array of x, y and z in each row, "
            f"a pandas or Arrow table, or an awkward array, not {type(table).__name__}"
        )
    keys = [key for key, _ in columns]
    for key in keys:
        if keys.count(key) > 1:
            raise InputError(f"the {name} have two columns called {key}")
    return dict(columns)


def _split_events(columns: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Sorts the fields of a table of events into tables. Lists of numbers belong to the hits."""
    tables: dict[str, dict[str, Any]] = {"hits": {}}
    for key, column in columns.items():
        if key in _KNOWN and _is_awkward(column) and column.fields:
            tables.setdefault(key, {}).update(_raw_columns(column, key))
        else:
            tables.setdefault("hits" if _is_list(column) else "events", {})[key] = column
    return tables


def _rows_of(columns: dict[str, Any], table: str) -> tuple[Rows, list[str]]:
    """The known columns, and the names of the others."""
    known = _KNOWN[table] | {"event": False}
    rows, unused = Rows(), []
    for key, column in columns.items():
        name = _OTHER_NAMES.get(key, key)
        if name not in known or (name != key and (name in columns or name in rows.columns)):
            if key not in _REDUNDANT.get(table, ()):
                unused.append(str(key))
            continue
        place = f"{table}/{key}"
        if _is_list(column):
            offsets, column = _flattened(column, place)
            if rows.offsets is not None and not np.array_equal(offsets, rows.offsets):
                raise InputError(f"the lists of {place} have other lengths than those before it")
            rows.offsets = offsets
        rows.columns[name] = numbers(column, place)

    required = [name for name in known if known[name] or (table == "hits" and name == "z" and "time" not in columns)]
    for name in required:
        if name not in rows.columns:
            raise InputError(f"the {table} have no column {name}, but only: {', '.join(map(str, columns)) or 'none'}")
    if table != "events":
        for name, values in rows.columns.items():
            if values.shape != rows.columns[required[0]].shape or values.ndim == 0:
                size = rows.columns[required[0]].size
                raise InputError(f"the column {table}/{name} has {values.size} values, but {required[0]} has {size}")
    return rows, unused
