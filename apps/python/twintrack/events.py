"""Events files: reading them lazily, and writing them from arrays."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Arrays, Path, counts_of, stored_columns, stored_tables
from ._core import Detector
from ._grouping import given_tables, grouped
from ._selection import Chosen, Selection
from ._tables import Table
from .errors import InputError


class Events(Selection):
    """Some of the events of a file, as `read_events` gives them.

    Its tables are "hits", which is the default, "events" with each one's field and beam, and those that the file has of
    "particles", given "vertices" and "left_out_hits".
    """

    _MAIN_TABLE = "hits"

    def __init__(self, path: Path) -> None:
        self._source = _core.EventsFile(path)
        super().__init__(self._source.event_ids(), path)

    def __repr__(self) -> str:
        return f"<{len(self)} Events in {self.detector.name}: {', '.join(self.table_names)}>"

    @property
    def detector(self) -> Detector:
        """The description in the file, with the file's length of a readout frame."""
        return self._source.detector()

    def batches(self, *, truth: bool = True) -> Iterator[Arrays]:
        """The stored datasets, a few events at a time, as read-only arrays. Without `truth`, none of it is read."""
        return self._parts(lambda first, last: self._source.read(first, last, truth))

    def write(self, path: Path) -> None:
        """Writes these events, with their truth, as another events file."""
        self._check_output(path)
        _core.write_events(path, self.detector, self.batches())

    def _read(self, first: int, last: int) -> Arrays:
        return self._source.read(first, last, True)

    def _end_of_part(self, first: int) -> int:
        return self._source.end_of_part(first)

    def _table_names(self, part: Arrays) -> list[str]:
        return ["events", *stored_tables(part)]

    def _table(self, part: Arrays, name: str) -> Arrays:
        columns = stored_columns(part, name)
        if name == "events":
            return {"event": columns.pop("id")} | columns
        if name == "particles":
            pt = np.hypot(columns["px"], columns["py"])
            with np.errstate(divide="ignore", invalid="ignore"):  # along the beam
                eta = np.arcsinh(columns["pz"] / pt)
            phi = np.arctan2(columns["py"], columns["px"])
            charge = columns.pop("charge")
            columns |= {"primary": columns["primary"] != 0, "pt": pt, "eta": eta, "phi": phi, "q": charge}
        return {"event": np.repeat(part["events/id"], counts_of(part, name))} | columns


def read_events(path: Path, events: Chosen = slice(None)) -> Events:
    """Opens an events file. `events` chooses some by position, as `[]` does, and only those are ever read."""
    return Events(path)[events]


def as_detector(detector: Detector | Path) -> Detector:
    """Takes a built-in name or the path of a description too."""
    return detector if isinstance(detector, Detector) else Detector.load(detector)


def write_events(
    path: Path,
    detector: Detector | Path,
    hits: Table,
    *,
    offsets: ArrayLike | None = None,
    events: Table = None,
    vertices: Table = None,
    particles: Table = None,
    field: ArrayLike | None = None,
    beam: Sequence[ArrayLike] | None = None,
) -> Events:
    """Writes an events file, and opens it. The arguments are those of `Tracker.run`, and these for the truth:

    Args:
        hits: May also have `particle_id`, which is 0 or -1 for noise, and TrackML's `weight`.
        particles: A table of `event`, `particle_id`, `px`, `py`, `pz` and `primary`, and optionally of `vx`, `vy`,
            `vz`, `time`, `q` and `pdg`.
    """
    arrays = grouped(given_tables(hits, offsets, field, beam, events=events, vertices=vertices, particles=particles))
    owners = arrays.get("hits/particle_id")
    if owners is None and "particles/offsets" in arrays:
        raise InputError("the particles need the hits' column particle_id")
    if owners is not None and owners.dtype.kind != "u":
        arrays["hits/particle_id"] = np.where(owners == -1, 0, owners)
    _core.write_events(path, as_detector(detector), [arrays])
    return Events(path)
