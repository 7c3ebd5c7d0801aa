"""Tracks, vertices and decays, from a tracks file or from a Tracker."""

import bisect
import copy
import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from . import _core, _physics
from ._arrays import Array, Arrays, Path, counts_of, events_between, ranks_in, stored_columns, stored_tables
from ._selection import Chosen, Selection
from .errors import InputError, OmittedEventError

if TYPE_CHECKING:
    import awkward

Point = Literal["perigee", "inner", "outer"]
_POINT_COLUMNS = {"perigee": "tracks/perigee", "inner": "tracks/inner_state", "outer": "tracks/outer_state"}
_ROW_IDS = {"tracks": "track_id", "vertices": "vertex_id", "decays": "decay_id"}


class _Source(Protocol):
    def method(self) -> str: ...
    def provenance(self) -> dict[str, str]: ...
    def event_ids(self) -> NDArray[np.int64]: ...
    def end_of_part(self, first: int, /) -> int: ...
    def read(self, first: int, last: int, /) -> Arrays: ...


class TrackedBatches:
    """A tracker's output, read as a tracks file is."""

    def __init__(
        self, batches: list[_core.Batch], ids: NDArray[np.int64], method: str, provenance: dict[str, str], lean: bool
    ) -> None:
        self._batches, self._ids, self._method, self._provenance, self._lean = batches, ids, method, provenance, lean
        self._starts = [0, *itertools.accumulate(map(len, batches))]

    def method(self) -> str:
        return self._method

    def provenance(self) -> dict[str, str]:
        return self._provenance

    def event_ids(self) -> NDArray[np.int64]:
        return self._ids

    def omitted(self) -> dict[int, str]:
        return {
            int(self._ids[start + event]): cause + (f"; it needs at least {needs} bytes" if needs else "")
            for start, batch in zip(self._starts, self._batches, strict=False)
            for event, cause, needs in batch.omissions()
        }

    def end_of_part(self, first: int) -> int:
        return self._starts[bisect.bisect_right(self._starts, first)]

    def read(self, first: int, last: int) -> Arrays:
        b = bisect.bisect_right(self._starts, first, hi=len(self._batches)) - 1
        start, end = self._starts[b : b + 2]
        part = {"events/id": self._ids[start:end]} | self._batches[b].arrays()
        if not self._lean:
            part.setdefault("track_hits/hit_id", part["track_hits/hit_index"])
        return events_between(part, first - start, last - start)


class Tracks(Selection):
    """The output for some events, as `read_tracks` and `Tracker.run` give it.

    Its tables are "tracks", which is the default, their "hits", "events", and whatever else the method gives, such as
    "vertices" and "decays". `track_id`, `vertex_id` and `decay_id` count from 0 in each event, and -1 stands for none.
    """

    _MAIN_TABLE = "tracks"

    def __init__(self, source: _Source, omitted: dict[int, str], file: Path | None = None) -> None:
        super().__init__(source.event_ids(), file)
        self._source, self._omitted = source, omitted
        self._point: Point | None = None

    def __repr__(self) -> str:
        return f"<Tracks of {self.method} in {len(self)} events: {', '.join(self.table_names)}>"

    @property
    def method(self) -> str:
        """The method that found them, such as "its"."""
        return self._source.method()

    @property
    def provenance(self) -> dict[str, str]:
        """The build, the device, the detector and the settings that they were made with."""
        return self._source.provenance()

    @property
    def omitted(self) -> dict[int, str]:
        """The ID of each event that was too large or too dense to be tracked, with the cause.

        Such an event cannot pass for an empty one: a conversion that includes it raises OmittedEventError.
        """
        return {event: self._omitted[event] for event in self.event_ids[self._are_omitted()].tolist()}

    def without_omitted(self) -> "Tracks":
        """The events that were tracked."""
        return self[~self._are_omitted()]

    @property
    def point(self) -> Point:
        """Where the table "tracks" gives each track: by default the perigee, and "inner" if none is stored."""
        return self._point or ("perigee" if "tracks/perigee" in self.column_names else "inner")

    def at(self, point: Point) -> "Tracks":
        """The same tracks at their closest approach to the beam, at their innermost hit, or at their outermost."""
        stored = [name for name, column in _POINT_COLUMNS.items() if column in self.column_names]
        if point not in stored:
            raise InputError(f"these tracks have no state at {point!r}; choose from {', '.join(stored)}")
        moved = copy.copy(self)
        moved._point = point
        return moved

    def batches(self) -> Iterator[Arrays]:
        for event, cause in self.omitted.items():
            raise OmittedEventError(f"event {event} was not tracked: {cause}")
        return super().batches()

    def write(self, path: Path) -> None:
        """Writes a tracks file, such as `twintrack run` does."""
        self._check_output(path)
        wide_ids = (
            {name: values.astype(np.uint64) if name == "track_hits/hit_id" else values for name, values in part.items()}
            for part in self.batches()
        )
        _core.write_tracks(path, self.method, self.provenance, wide_ids)

    def _are_omitted(self) -> Array:
        return np.isin(self.event_ids, list(self._omitted))

    def _read(self, first: int, last: int) -> Arrays:
        return self._source.read(first, last)

    def _end_of_part(self, first: int) -> int:
        return self._source.end_of_part(first)

    def _table_names(self, part: Arrays) -> list[str]:
        others = set(stored_tables(part)) - {"tracks", "track_hits", "tpc_tracks"}
        return ["events", "tracks", "hits", *sorted(others)]

    def _counts(self, part: Arrays, name: str) -> Array:
        return super()._counts(part, "track_hits" if name == "hits" else name)

    def _covariance_axes(self, name: str) -> Sequence[str]:
        if name != "tracks":
            return super()._covariance_axes(name)
        return (*(("d0", "z0") if self.point == "perigee" else ("u", "z")), "phi", "theta", "q_over_p")

    def _nested(self, rows: dict[str, "awkward.Array"]) -> dict[str, "awkward.Array"]:
        import awkward

        hits, tracks = rows.pop("hits"), rows["tracks"]
        for name in hits.fields[1:]:
            tracks[name] = awkward.unflatten(hits[name], tracks["hit_count"].to_numpy().astype(np.int64))
        return rows

    def _table(self, part: Arrays, name: str) -> Arrays:
        if name == "events":
            return {"event": part["events/id"]}
        if name == "hits":
            return _hits_of(part)
        counts = counts_of(part, name)
        columns = dict(sorted(stored_columns(part, name).items()))
        if name == "tracks":
            columns = _physical_tracks(columns, dict(sorted(stored_columns(part, "tpc_tracks").items())), self.point)
        elif name in _ROW_IDS:
            columns = _physics.with_position_errors(columns)
        for index in ("positive_track", "negative_track", "vertex"):
            if index in columns:
                columns[index + "_id"] = _physics.rows_or_none(columns.pop(index))
        head = {"event": np.repeat(part["events/id"], counts)}
        if name in _ROW_IDS:
            head[_ROW_IDS[name]] = ranks_in(counts)
        return head | dict(sorted(columns.items(), key=lambda column: column[1].ndim))


def _physical_tracks(stored: Arrays, in_chamber: Arrays, point: Point) -> Arrays:
    columns = _physics.track_parameters(stored, point)
    for name, values in (stored | in_chamber).items():
        if not name.startswith(("first_hit", "inner_", "outer_", "perigee")):
            columns[name] = np.where(values == 0, np.nan, values) if name == "dedx" else values
    return columns


def _hits_of(part: Arrays) -> Arrays:
    """Each track's hits, from the inside out."""
    tracks = counts_of(part, "tracks")
    hits = part["tracks/hit_count"].astype(np.int64)
    starts = np.repeat(part["track_hits/offsets"][:-1].astype(np.int64), tracks) + part["tracks/first_hit"]
    rows = np.repeat(starts, hits) + ranks_in(hits)
    columns: Arrays = {
        "event": np.repeat(np.repeat(part["events/id"], tracks), hits),
        "track_id": np.repeat(ranks_in(tracks), hits),
    }
    if "track_hits/hit_id" in part:
        columns["hit_id"] = part["track_hits/hit_id"][rows].astype(np.uint64, copy=False)
    return columns | {"hit_index": part["track_hits/hit_index"][rows]}


def read_tracks(path: Path, events: Chosen = slice(None)) -> Tracks:
    """Opens a tracks file. `events` chooses some by position, as `[]` does, and only those are ever read."""
    file = _core.TracksFile(path)
    omitted = dict.fromkeys(file.missing_events(), f"{path} is incomplete")
    return Tracks(file, omitted, path)[events]
