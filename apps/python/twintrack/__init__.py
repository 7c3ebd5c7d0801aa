"""Charged-particle track reconstruction with the same bits on CPUs and GPUs.

    events = twintrack.simulate("alice-its", "events.h5", preset="pp", frames=50)
    tracks = twintrack.Tracker(events.detector, "its").run(events)
    tracks.to_pandas().pt.hist()

Units are mm, GeV, tesla, ns and radians. python.md in the manual describes the package.
"""

from . import _core
from ._core import Detector
from .commands import compare, diff, run, score, simulate
from .errors import DeviceError, Error, InputError, OmittedEventError
from .events import Events, read_events, write_events
from .tracker import Device, Tracker, list_devices
from .tracks import Tracks, read_tracks

__version__ = _core.version()
__all__ = [
    "Detector",
    "Device",
    "DeviceError",
    "Error",
    "Events",
    "InputError",
    "OmittedEventError",
    "Tracker",
    "Tracks",
    "compare",
    "diff",
    "list_devices",
    "read_events",
    "read_tracks",
    "run",
    "score",
    "simulate",
    "write_events",
]
