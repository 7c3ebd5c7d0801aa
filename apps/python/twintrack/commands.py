"""The commands that work on whole files. They run the program, so they give its results and its messages.

A keyword is an option: `min_pt=0.2` is `--min-pt 0.2`, `beam=(1, 0)` is `--beam 1,0`, and True sets a flag.
"""

import json
import os
import subprocess
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from _twintrack_launcher import command_path

from ._arrays import Path
from ._selection import Selection
from .errors import DeviceError, Error, InputError
from .events import Events, read_events
from .tracker import Settings, assignments_of
from .tracks import Tracks, read_tracks

# Exit status 1 is a verdict, and no error.
_ERRORS = {2: InputError, 3: DeviceError}


def simulate(detector: Path, output: Path, **options: Any) -> Events:
    """Writes events with truth, as `twintrack simulate` does, and opens them.

    Its options include `preset`, `events`, `seed`, `frames`, `dndeta`, `continuous`, `field` and `beam`.
    """
    _call("simulate", [], {"detector": detector, "output": output, **options})
    return read_events(output)


def run(method: str, events: Events | Path, output: Path, *, settings: Settings = (), **options: Any) -> Tracks:
    """Tracks from file to file, as `twintrack run` does, and opens the tracks. They need not fit in memory."""
    assignments = [f"--set={assignment}" for assignment in assignments_of(settings)]
    _call("run", [method, events], {"output": output, **options}, assignments)
    return read_tracks(output)


def score(events: Events | Path, tracks: Tracks | Path, **options: Any) -> dict[str, Any]:
    """Efficiency, fakes, clones and resolutions against the truth: the JSON of `twintrack score`.

    Its options include `profile`, `matching`, `min_pt` and `max_eta`.
    """
    return _figures("score", [events, tracks], options)


def diff(a: Tracks | Events | Path, b: Tracks | Events | Path, **options: Any) -> dict[str, Any]:
    """Compares every bit: the JSON of `twintrack diff`, whose "verdict" is "identical" if they agree."""
    return _figures("diff", [a, b], options)


def compare(a: Tracks | Path, b: Tracks | Path, **options: Any) -> dict[str, Any]:
    """Pairs the tracks of two programs or settings: the JSON of `twintrack compare`.

    It has "verdict", "paired", "only_a" and "only_b". The options include `events` and `report`.
    """
    return _figures("compare", [a, b], options)


def _figures(command: str, inputs: list[Selection | Path], options: Mapping[str, Any]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="twintrack-") as folder:
        path = options.get("json") or os.path.join(folder, "figures.json")
        _call(command, inputs, {**options, "json": path})
        with open(path, encoding="utf-8") as file:
            return dict(json.load(file))


def _call(command: str, inputs: list[Selection | Path], options: Mapping[str, Any], more: Iterable[str] = ()) -> None:
    with tempfile.TemporaryDirectory(prefix="twintrack-") as folder:

        def word_for(value: Any) -> str:
            if isinstance(value, Selection):
                return _as_file(value, folder, options.get("output"))
            if isinstance(value, list | tuple):
                return ",".join(map(word_for, value))
            return os.fspath(value) if isinstance(value, os.PathLike) else str(value)

        words = [os.path.join(".", word) if word.startswith("-") else word for word in map(word_for, inputs)]
        for key, value in options.items():
            option = "--" + key.replace("_", "-")
            if value is not None and value is not False:
                words.append(option if value is True else f"{option}={word_for(value)}")
        ended = subprocess.run(
            [command_path(), command, *words, *more], capture_output=True, text=True, errors="replace", check=False
        )
    lines = [line.removeprefix("twintrack: ").removeprefix("error: ") for line in ended.stderr.splitlines()]
    if ended.returncode not in (0, 1):
        message = "\n".join(lines) or f"twintrack {command} ended with the status {ended.returncode}"
        raise _ERRORS.get(ended.returncode, Error)(message)
    for line in lines:
        warnings.warn(line, stacklevel=3)


def _as_file(selection: Selection, folder: str, output: Path | None) -> str:
    """Its own file, or else a temporary one in `folder`."""
    if output is not None:
        selection._check_output(output)
    if selection.path is not None:
        return str(selection.path)
    path = os.path.join(folder, f"{type(selection).__name__.lower()}-{len(os.listdir(folder))}.h5")
    selection.write(path)
    return path
