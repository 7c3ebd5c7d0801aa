"""The rate of twintrack.Tracker.run on an events file, as benchmark_throughput measures it. It needs numpy alone."""

import argparse
import json
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

import twintrack

Columns = dict[str, NDArray[Any]]
FORMS = {
    "columns": "the library's own types, with offsets: what benchmark_throughput passes",
    "ids": "with the columns event and hit_id as well, in place of offsets",
    "table": "as ids, but in float64 and int64, as pandas reads a CSV file",
}


def cycled(source: twintrack.Events, count: int) -> dict[str, Columns]:
    """The file's events over and over, as the arguments of Tracker.run. Each table has a column `event`."""
    rounds = -(-count // len(source))
    order = np.argsort(source.event_ids)
    tables = {}
    for name in {"hits", "events", "vertices"} & set(source.table_names):
        once = source.to_numpy(name)
        position = order[np.searchsorted(source.event_ids, once["event"], sorter=order)]
        event = (position + len(source) * np.arange(rounds)[:, None]).ravel()
        rows = np.searchsorted(event, count)
        kept = once.keys() - {"particle_id", "weight"}
        tables[name] = {key: np.tile(once[key], rounds)[:rows] for key in kept} | {"event": event[:rows]}
    if np.all(tables["events"]["frame_count"] == 1):
        del tables["hits"]["frame"]
    return tables


def arguments_in(form: str, tables: dict[str, Columns]) -> dict[str, Any]:
    hits = dict(tables["hits"])
    if form == "columns":
        del hits["hit_id"]
        offsets = np.searchsorted(hits.pop("event"), np.arange(len(tables["events"]["event"]) + 1))
        return tables | {"hits": hits, "offsets": offsets}
    if form == "table":
        hits = {
            key: values.astype(np.float64 if values.dtype.kind == "f" else np.int64) for key, values in hits.items()
        }
    return tables | {"hits": hits}


def measure(tracker: twintrack.Tracker, arguments: dict[str, Any], min_seconds: float) -> dict[str, float]:
    """A pass ends when the views of all its tracks have been taken. It raises for an event that was left out."""

    def one_pass() -> int:
        return sum(len(batch["tracks/chi2"]) for batch in tracker.run(**arguments).batches())

    for _ in range(3 if tracker.devices[0].is_gpu else 1):  # the memory settles
        tracks = one_pass()
    passes, seconds, start = 0, 0.0, time.perf_counter()
    while passes == 0 or seconds < min_seconds:
        one_pass()
        passes, seconds = passes + 1, time.perf_counter() - start
    hits, events, rate = len(arguments["hits"]["x"]), len(arguments["events"]["event"]), passes / seconds
    counts = {"events": events, "hits": hits, "tracks": tracks, "passes": passes}
    return counts | {"hits_per_second": hits * rate, "events_per_second": events * rate}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method")
    parser.add_argument("file")
    parser.add_argument("device", help="gpu, host, a GPU's number, or reference")
    parser.add_argument("--events", type=int, nargs="+", help="in one call (default: the file's)")
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=list(FORMS), help=str(FORMS))
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--seconds", type=float, default=0.5, help="the least time for each figure")
    options = parser.parse_args()

    source = twintrack.read_events(options.file)
    where: dict[str, Any] = {"backend" if options.device == "reference" else "device": options.device}
    for count in options.events or [len(source)]:
        tables = cycled(source, count)
        for form in options.forms:
            tracker = twintrack.Tracker(source.detector, options.method, settings=options.set, **where)
            figures = measure(tracker, arguments_in(form, tables), options.seconds)
            print(json.dumps({"method": options.method, "device": tracker.devices[0].name, "form": form} | figures))
            del tracker  # the next one needs the device's memory


if __name__ == "__main__":
    main()
