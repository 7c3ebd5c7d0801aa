"""What Events and Tracks share: choosing events, reading them in parts, and the conversions."""

import copy
import itertools
import pathlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, Arrays, Path, concatenated, counts_of, offsets_of
from .errors import InputError

if TYPE_CHECKING:
    import awkward
    import pandas
    import pyarrow

Chosen = int | np.integer[Any] | slice | Sequence[int] | Array
_Self = TypeVar("_Self", bound="Selection")


class Selection(ABC):
    """Some of the events of a file or of a call. Nothing is read until a conversion asks for it."""

    _MAIN_TABLE: ClassVar[str]

    def __init__(self, event_ids: NDArray[np.int64], file: Path | None) -> None:
        self._all_ids = event_ids
        self._positions: Array = np.arange(len(event_ids))
        self._file = None if file is None else pathlib.Path(file).absolute()

    def __len__(self) -> int:
        """The number of events."""
        return len(self._positions)

    def __getitem__(self: _Self, chosen: Chosen) -> _Self:
        """Chooses events by position: one, a slice, a list, or a mask."""
        selection = copy.copy(self)
        selection._positions = np.atleast_1d(self._positions[chosen])
        return selection

    def __iter__(self: _Self) -> Iterator[_Self]:
        """Each event by itself. `chunks` is much faster."""
        return self.chunks(1)

    def chunks(self: _Self, events: int) -> Iterator[_Self]:
        """Consecutive selections of so many events, for data that do not fit in memory."""
        if events < 1:
            raise InputError(f"a chunk must have at least 1 event, not {events}")
        return (self[first : first + events] for first in range(0, len(self), events))

    @property
    def event_ids(self) -> NDArray[np.int64]:
        """The events' own numbers."""
        return self._all_ids[self._positions]

    @property
    def path(self) -> pathlib.Path | None:
        """The file that holds just these events, if there is one."""
        return self._file if np.array_equal(self._positions, np.arange(len(self._all_ids))) else None

    @property
    def table_names(self) -> list[str]:
        """What the conversions take as `table`."""
        return self._table_names(self._read(0, 0))

    @property
    def column_names(self) -> list[str]:
        """What `column` takes."""
        return list(self._read(0, 0))

    def batches(self) -> Iterator[Arrays]:
        """The stored datasets, a few events at a time, as read-only arrays that are never copied.

        Their names are those in a file. Each table's "offsets" count from its batch's first row.
        """
        return self._parts(self._read)

    def column(self, name: str) -> Array:
        """One stored dataset, such as "tracks/chi2". It is a view, unless the events lie in several batches."""
        if name not in self.column_names:
            raise InputError(f"there is no column {name!r}; {_core.suggest(name, self.column_names)}")
        if name.endswith("/offsets"):
            table = name.removesuffix("/offsets")
            return offsets_of(np.concatenate([counts_of(part, table) for part in self.batches()]))
        pieces = [part[name] for part in self.batches()]
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)

    def to_numpy(self, table: str | None = None) -> Arrays:
        """One table's physical columns. `covariance` has a whole matrix in each row."""
        name = self._checked(table)
        return concatenated(self._table(part, name) for part in self.batches())

    def to_pandas(self, table: str | None = None) -> "pandas.DataFrame":
        """One table's physical columns. A covariance has a column for each element, such as `cov_d0_z0`."""
        import pandas

        return pandas.DataFrame(concatenated(self._flat_tables(table)), copy=False)

    def to_arrow(self, table: str | None = None) -> "pyarrow.Table":
        """The columns of `to_pandas`, as an Arrow table."""
        import pyarrow

        return pyarrow.concat_tables(pyarrow.table(columns) for columns in self._flat_tables(table))

    def to_awkward(self) -> "awkward.Array":
        """A record for each event, with a list of records for each table. `covariance` is a whole matrix."""
        import awkward

        names = self.table_names
        pieces = [
            {name: (self._table(part, name), self._counts(part, name)) for name in names} for part in self.batches()
        ]
        rows, counts = {}, {}
        for name in names:
            columns = concatenated(piece[name][0] for piece in pieces)
            if name != "events":
                del columns["event"]
            rows[name] = awkward.zip(columns, depth_limit=1)
            counts[name] = np.concatenate([piece[name][1] for piece in pieces])
        events = rows.pop("events")
        for name, records in self._nested(rows).items():
            events[name] = awkward.unflatten(records, counts[name])
        return events

    def to_parquet(self, path: Path, table: str | None = None) -> None:
        """Writes the columns of `to_pandas`, a few events at a time."""
        import pyarrow.parquet

        tables = (pyarrow.table(columns) for columns in self._flat_tables(table))
        first = next(tables)

        def write(temporary: pathlib.Path) -> None:
            with pyarrow.parquet.ParquetWriter(temporary, first.schema) as writer:
                for rows in itertools.chain([first], tables):
                    writer.write_table(rows)

        self._check_output(path)
        _core.write_whole(path, write)

    def to_root(self, path: Path) -> None:
        """Writes a TTree for each table, with the columns of `to_pandas`, a few events at a time."""
        import uproot

        names = self.table_names

        def write(temporary: pathlib.Path) -> None:
            with uproot.recreate(temporary) as file:
                trees = {}
                for part, name in ((part, name) for part in self.batches() for name in names):
                    columns = self._flat_table(part, name)
                    if name not in trees:
                        trees[name] = file.mktree(name, {key: values.dtype for key, values in columns.items()})
                    if len(columns["event"]) > 0:
                        trees[name].extend(columns)

        self._check_output(path)
        _core.write_whole(path, write)

    @abstractmethod
    def write(self, path: Path) -> None:
        """Writes these events as an HDF5 file for the command."""

    @abstractmethod
    def _read(self, first: int, last: int) -> Arrays:
        """The events first, ..., last - 1 among all, which must not go beyond `_end_of_part(first)`."""

    @abstractmethod
    def _end_of_part(self, first: int) -> int: ...

    @abstractmethod
    def _table_names(self, part: Arrays) -> list[str]: ...

    @abstractmethod
    def _table(self, part: Arrays, name: str) -> Arrays:
        """The physical columns, of which the first is `event`."""

    def _counts(self, part: Arrays, name: str) -> Array:
        """The number of each event's stored rows."""
        return np.ones(len(part["events/id"]), np.int64) if name == "events" else counts_of(part, name)

    def _nested(self, rows: dict[str, "awkward.Array"]) -> dict[str, "awkward.Array"]:
        """Moves a table into another's records, where it belongs there."""
        return rows

    def _covariance_axes(self, name: str) -> Sequence[str]:
        return ("x", "y", "z")

    def _parts(self, read: Callable[[int, int], Arrays]) -> Iterator[Arrays]:
        """At least one part, so that even no events have their columns."""
        if len(self) == 0:
            yield read(0, 0)
            return
        for run in np.split(self._positions, np.flatnonzero(np.diff(self._positions) != 1) + 1):
            first, end = int(run[0]), int(run[-1]) + 1
            while first < end:
                last = min(self._end_of_part(first), end)
                yield read(first, last)
                first = last

    def _checked(self, table: str | None) -> str:
        if table is not None and table not in self.table_names:
            raise InputError(f"there is no table {table!r}; {_core.suggest(table, self.table_names)}")
        return table or self._MAIN_TABLE

    def _flat_tables(self, table: str | None) -> Iterator[Arrays]:
        name = self._checked(table)
        return (self._flat_table(part, name) for part in self.batches())

    def _flat_table(self, part: Arrays, name: str) -> Arrays:
        flat = {}
        for key, values in self._table(part, name).items():
            if values.ndim == 1:
                flat[key] = values
            elif values.ndim == 2:
                flat |= {f"{key}_{i}": column for i, column in enumerate(values.T)}
            else:
                pairs = itertools.combinations_with_replacement(enumerate(self._covariance_axes(name)), 2)
                flat |= {f"cov_{a}_{b}": values[:, i, j] for (i, a), (j, b) in pairs}
        return flat

    def _check_output(self, path: Path) -> None:
        if self._file is not None:
            _core.check_output(path, self._file)
