"""Small samples, each with the command's tracks, which are the yardstick for the package's."""

import pathlib
import subprocess
from typing import NamedTuple

import numpy as np
import pytest

import twintrack
from _twintrack_launcher import command_path

SOURCE = pathlib.Path(__file__).parents[2]
SAMPLES = {
    "its": (
        "alice-its",
        {"preset": "pp", "frames": 3, "dndeta": 6, "one_collision_per_frame": True, "events": 5, "error_spread": 2},
    ),
    "tpc": ("alice-tpc", {"preset": "pp", "continuous": True, "frames": 2, "events": 2}),
    "its-tpc": ("alice-barrel", {"preset": "pp", "events": 6, "beam": (0.3, -0.2)}),
    "triplets": ("trackml", {"dndeta": 0.1, "events": 2}),
}


class Sample(NamedTuple):
    method: str
    events: twintrack.Events
    tracks: twintrack.Tracks

    def tracker(self, **options):
        return twintrack.Tracker(self.events.detector, self.method, **{"backend": "reference"} | options)


class Samples(dict):
    def __init__(self, folder):
        self.folder = folder

    def __missing__(self, method):
        detector, options = SAMPLES[method]
        events = twintrack.simulate(detector, self.folder / f"{method}.h5", **options)
        tracks = twintrack.run(method, events, self.folder / f"{method}-tracks.h5", backend="reference")
        assert len(tracks.column("tracks/chi2")) > 20
        return self.setdefault(method, Sample(method, events, tracks))


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    return Samples(tmp_path_factory.mktemp("samples"))


@pytest.fixture
def its(samples):
    return samples["its"]


@pytest.fixture
def barrel(samples):
    return samples["its-tpc"]


def command(*words):
    return subprocess.run([command_path(), *map(str, words)], capture_output=True, text=True, check=False)


def assert_same_bits(found, expected, but=()):
    """Of every stored dataset."""
    assert set(found.column_names) == set(expected.column_names)
    a, b = list(found.batches()), list(expected.batches())
    for name in set(expected.column_names) - set(but):
        if name.endswith(("/offsets", "/hit_id")):
            assert np.array_equal(found.column(name), expected.column(name)), name
        else:
            assert b"".join(part[name].tobytes() for part in a) == b"".join(part[name].tobytes() for part in b), name
