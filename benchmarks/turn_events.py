#!/usr/bin/env python3
"""Makes many events from a few, by turning their hits about the z axis. Needs numpy and h5py.

Each copy is turned by another angle, so no two events share a result. Truth is left out.
"""
import argparse

import h5py
import numpy as np

GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def turn_events(source: h5py.File, target: h5py.File, count: int) -> None:
    offsets = source["hits/offsets"][:].astype(np.int64)
    copy, original = np.divmod(np.arange(count), len(offsets) - 1)
    sizes = np.diff(offsets)[original]
    rows = np.concatenate([np.arange(offsets[event], offsets[event + 1]) for event in original])

    def store_turned(x_name, y_name, chosen, turn):
        points = (source[x_name][:] + 1j * source[y_name][:])[chosen] * turn
        target[x_name], target[y_name] = points.real.astype(np.float32), points.imag.astype(np.float32)

    turns = np.exp(1j * GOLDEN_ANGLE * copy)
    target.attrs.update(source.attrs)
    target["hits/offsets"] = np.concatenate([[0], np.cumsum(sizes)]).astype(np.uint64)
    store_turned("hits/x", "hits/y", rows, np.repeat(turns, sizes))
    store_turned("events/beam_x", "events/beam_y", original, turns)
    target["events/field"] = source["events/field"][:][original]
    for name in ("hit_id", "z", "layer", "width"):
        if name in source["hits"]:
            target["hits"][name] = source["hits"][name][:][rows]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", help="an events file that twintrack wrote, of a silicon detector")
    parser.add_argument("output")
    parser.add_argument("--events", dest="count", type=int, default=128, help="events to write (default: 128)")
    args = parser.parse_args()
    if args.count < 1:
        parser.error("--events must be at least 1")
    with h5py.File(args.events) as events, h5py.File(args.output, "w") as output:
        turn_events(events, output, args.count)
