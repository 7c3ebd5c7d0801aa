"""Groups the rows of a caller's tables by event, as an events file has them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Array, Arrays, offsets_of
from ._tables import Rows, Table, numbers, take_tables
from .errors import InputError


def given_tables(
    hits: Table,
    offsets: ArrayLike | None,
    field: ArrayLike | None,
    beam: Sequence[ArrayLike] | None,
    **others: Table,
) -> dict[str, Rows]:
    """The arguments that `Tracker.run` and `write_events` share, as tables."""
    tables = take_tables({"hits": hits} | others)
    if offsets is not None:
        if tables["hits"].offsets is not None:
            raise InputError("the hits are in lists by event already, so they take no offsets")
        tables["hits"].offsets = _core.as_int64("offsets", numbers(offsets, "offsets"))
        if len(tables["hits"].offsets) == 0:
            raise InputError("the offsets are empty, but must have one entry more than there are events")
    if beam is not None and (np.isscalar(beam) or len(beam) != 2):
        raise InputError("the beam must be a pair of x and y")
    beam_x, beam_y = (None, None) if beam is None else beam
    events = tables.setdefault("events", Rows()).columns
    for name, value in {"field": field, "beam_x": beam_x, "beam_y": beam_y}.items():
        if value is not None and name in events:
            raise InputError(f"the column {name} of the events is given twice")
        if value is not None:
            events[name] = numbers(value, name)
    return tables


def grouped(tables: dict[str, Rows], *, guess: bool = False) -> Arrays:
    """With `guess`, the hits' column "event" is taken to be in order, and is passed on to be checked."""
    hits, events = tables["hits"], dict(tables["events"].columns)
    ids = _event_numbers(events.pop("event"), "events") if "event" in events else None
    arrays = _guessed_hits(hits, ids) if guess else None
    if arrays is None:
        ids = _ids_from(hits) if ids is None else ids
        arrays = {"events/id": ids} | _group(hits, "hits", ids)
    ids = arrays["events/id"]
    for name, values in events.items():
        arrays["events/" + name] = np.full(len(ids), values) if values.ndim == 0 else values
    for name in tables.keys() - {"hits", "events"}:
        arrays |= _group(tables[name], name, ids)
    return arrays


def _event_numbers(values: Array, table: str) -> Array:
    return _core.as_int64(table + "/event", values)


def _ids_from(hits: Rows) -> Array:
    if "event" not in hits.columns:
        return np.arange(1 if hits.offsets is None else len(hits.offsets) - 1)
    events = _event_numbers(hits.columns["event"], "hits")
    if hits.offsets is None:
        return np.unique(events)
    if hits.offsets[0] != 0 or hits.offsets[-1] != len(events) or np.any(np.diff(hits.offsets) <= 0):
        raise InputError("the hits' column event names only events that have hits; give the events a column of it")
    return events[hits.offsets[:-1]]


def _positions(events: Array, ids: Array, table: str) -> Array:
    unknown = events[~np.isin(events, ids)]
    if len(unknown) > 0:
        raise InputError(f"the {table} name the event {unknown[0]}, which is not among the events")
    order = np.argsort(ids)
    return order[np.searchsorted(ids, events, sorter=order)]


def _guessed_hits(hits: Rows, ids: Array | None) -> Arrays | None:
    """It reads only a few rows of each event. None if the guess is wrong already by those."""
    if hits.offsets is not None or "event" not in hits.columns:
        return None
    starts = _core.guess_run_starts(hits.columns["event"])
    events = _event_numbers(hits.columns["event"][starts], "hits")
    ids = np.unique(events) if ids is None else ids
    positions = _positions(events, ids, "hits")
    if np.any(np.diff(positions) <= 0):
        return None
    counts = np.zeros(len(ids), np.int64)
    counts[positions] = np.diff(starts, append=len(hits))
    return {"events/id": ids, "hits/offsets": offsets_of(counts)} | {"hits/" + k: v for k, v in hits.columns.items()}


def _group(rows: Rows, table: str, ids: Array) -> Arrays:
    columns, offsets = dict(rows.columns), rows.offsets
    if "event" in columns:
        positions = _positions(_event_numbers(columns.pop("event"), table), ids, table)
        counted = offsets_of(np.bincount(positions, minlength=len(ids)))
        is_sorted = not np.any(np.diff(positions) < 0)
        if offsets is not None and not (is_sorted and np.array_equal(offsets, counted)):
            raise InputError(f"the column {table}/event does not agree with the offsets or the lists")
        if not is_sorted:
            order = np.argsort(positions, kind="stable")
            columns = {name: values[order] for name, values in columns.items()}
        offsets = counted
    elif offsets is None:
        if len(ids) != 1:
            raise InputError(f"the {table} need a column event, as there are {len(ids)} events")
        offsets = np.array([0, len(rows)])
    return {f"{table}/{name}": values for name, values in (columns | {"offsets": offsets}).items()}
