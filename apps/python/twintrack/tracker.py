"""Tracking hits that are in memory, with the bits of `twintrack run`."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Path
from ._core import Detector
from ._grouping import given_tables, grouped
from ._tables import Table
from .errors import InputError
from .events import Events, as_detector
from .tracks import TrackedBatches, Tracks

Settings = Mapping[str, Any] | Iterable[str]


class Device(NamedTuple):
    """What `twintrack devices` lists. `backend` and `id` select it as a Tracker's `backend` and `device`."""

    backend: str
    id: str
    name: str
    is_gpu: bool
    memory_bytes: int


def list_devices() -> list[Device]:
    """The reference and, if offload was built, each visible GPU and the host device."""
    return [Device(*row) for row in _core.list_devices()]


def _from_numpy(value: Any) -> Any:
    if not isinstance(value, np.ndarray | np.generic):
        raise TypeError(f"a setting cannot be of the type {type(value).__name__}")
    return value.tolist()


def assignments_of(settings: Settings) -> list[str]:
    """Each setting as `--set` takes it. JSON spells numbers, truth values, texts and lists as TOML does."""
    if not isinstance(settings, Mapping):
        return [settings] if isinstance(settings, str) else list(settings)
    assignments = []
    for key, value in settings.items():
        if isinstance(value, Mapping):
            assignments += [f"{key}.{assignment}" for assignment in assignments_of(value)]
        else:
            assignments.append(f"{key}={json.dumps(value, default=_from_numpy)}")
    return assignments


class Tracker:
    """Runs one method. It keeps its devices, threads and memory from call to call, and threads may share it.

    Args:
        detector: A built-in name, the path of a description, or a Detector such as `Events.detector`.
        method: "its", "tpc", "its-tpc", "gbts", "triplets" or "ckf".
        settings: Such as `{"passes.0.min_pt": 0.2}`, or a list of what `--set` takes.
        config: A settings file, over which `settings` prevail. Only these two change the tracks.
        backend: "auto" is offload if it was built, and else the serial reference.
        device: "auto", "gpu", "host", a GPU's number, a list such as "0,1", or "all".
        lean: Keeps only the inner state, and no hit IDs.
        batch: Events in a batch. For this and the next three, 0 is the device's default.
        streams: Batches in flight on each device.
        memory_limit: Bytes of working memory on each device.
        cores: Those that it may keep busy.
        trackers_on_device: In all processes. They divide the default memory limit.
        unified_memory: As `--unified-memory`.
    """

    def __init__(
        self,
        detector: Detector | Path,
        method: str,
        *,
        settings: Settings = (),
        config: Path = "",
        backend: Literal["auto", "reference", "offload"] = "auto",
        device: str | int = "auto",
        lean: bool = False,
        batch: int = 0,
        streams: int = 0,
        memory_limit: int = 0,
        cores: int = 0,
        trackers_on_device: int = 1,
        unified_memory: bool = False,
    ) -> None:
        backends = _core.Backend.__members__
        if backend not in backends:
            raise InputError(f"{backend!r} is not a backend; {_core.suggest(backend, list(backends))}")
        self._detector, self._method, self._lean = as_detector(detector), method, lean
        self._tracker = _core.Tracker(
            self._detector,
            method,
            os.fspath(config),
            assignments_of(settings),
            backends[backend],
            str(device),
            _count(batch, "batch"),
            _count(streams, "streams"),
            _count(memory_limit, "memory_limit"),
            bool(lean),
            bool(unified_memory),
            _count(cores, "cores"),
            _count(trackers_on_device, "trackers_on_device"),
        )
        self._provenance = {
            "build": f"twintrack {_core.version()} (Python)",
            "backend": self.devices[0].backend,
            "device": self.devices[0].name,
            "detector": self._detector.toml,
            "settings": self.settings,
        }

    def __repr__(self) -> str:
        return f"<Tracker {self._method} for {self._detector.name} on {self.devices[0].name}>"

    @property
    def devices(self) -> list[Device]:
        """Those that it runs on."""
        return [Device(*row) for row in self._tracker.devices()]

    @property
    def settings(self) -> str:
        """Every setting in force, as the text of a settings file."""
        return self._tracker.settings()

    def run(
        self,
        hits: Table | Events,
        *,
        offsets: ArrayLike | None = None,
        events: Table = None,
        vertices: Table = None,
        field: ArrayLike | None = None,
        beam: Sequence[ArrayLike] | None = None,
    ) -> Tracks:
        """Finds the tracks of any number of events. Other Python threads run meanwhile, and must not change the hits.

        Args:
            hits: Events from `read_events`, or a table with the columns of an events file: a mapping of names to
                arrays, a structured array, a pandas or Arrow table, or an awkward array with a list for each event.
                It needs `x`, `y` and `z`. A column `event` tells the events apart, `hit_id` is by default a hit's
                position in its event, and `layer` and `sector` are by default found from the position, which is slower.
            offsets: In place of the column `event`: event e has the rows `offsets[e]:offsets[e + 1]`.
            events: A table with a row for each event, and any of `event`, `field`, `beam_x`, `beam_y` and
                `frame_count`.
            vertices: Known primary vertices: a table of `event`, `x`, `y` and `z`, and optionally of `sigma_x`,
                `sigma_y`, `sigma_z` and `frame`.
            field: Bz, for all events or for each; by default the detector's.
            beam: Its x and y, likewise; by default 0.

        Raises:
            InputError: For a bad column or value. The tracker stays usable.
            DeviceError: If the device could do no work at all.
        """
        if isinstance(hits, Events):
            if any(given is not None for given in (offsets, events, vertices, field, beam)):
                raise InputError("Events have their own offsets, vertices, field and beam; to change them, give tables")
            return self._run_file(hits)
        tables = given_tables(hits, offsets, field, beam, events=events, vertices=vertices)
        for truth in ("particle_id", "weight"):
            tables["hits"].columns.pop(truth, None)
        tables = {name: rows for name, rows in tables.items() if name in ("hits", "events", "vertices")}
        arrays = grouped(tables, guess=True)
        batches = self._tracker.run(arrays)
        if batches is None:
            arrays = grouped(tables)
            batches = self._tracker.run(arrays)
        return self._tracks_of(batches or [], arrays["events/id"])

    def _run_file(self, events: Events) -> Tracks:
        theirs, own = events.detector.frame_length, self._detector.frame_length
        if theirs != own:
            raise InputError(
                f"these events have readout frames of {theirs:g} ns, and the tracker's detector of {own:g} ns; "
                "make the Tracker with the events' own, `events.detector`"
            )
        batches = [batch for part in events.batches(truth=False) for batch in self._tracker.run(part) or []]
        return self._tracks_of(batches, events.event_ids)

    def _tracks_of(self, batches: list[_core.Batch], ids: ArrayLike) -> Tracks:
        source = TrackedBatches(batches, np.asarray(ids, np.int64), self._method, self._provenance, self._lean)
        return Tracks(source, source.omitted())


def _count(value: float, name: str) -> int:
    if isinstance(value, str) or not (0 <= value < 2**64 and value == int(value)):
        raise InputError(f"{name} must be a whole number from 0, not {value!r}")
    return int(value)
