"""The commands as functions, the stubs, the benchmark and the installed layout."""

import ast
import inspect
import json
import os
import runpy
import subprocess
import sys

import pytest
from conftest import SOURCE, command

import twintrack


def test_score_takes_files_and_tracks_in_memory(its, tmp_path):
    command("score", its.events.path, its.tracks.path, "--min-pt", 0.3, "--json", tmp_path / "s.json")
    expected = json.loads((tmp_path / "s.json").read_text())
    assert twintrack.score(str(its.events.path), its.tracks.path, min_pt=0.3) == expected
    assert twintrack.score(its.events, its.tracker(batch=2).run(its.events), min_pt=0.3) == expected
    assert twintrack.score(its.events[1:3], its.tracks[1:3], min_pt=0.3) != expected


@pytest.mark.parametrize("lean", [False, True])
def test_diff_tells_the_verdict(its, tmp_path, lean):
    stored = twintrack.run("its", its.events, tmp_path / "t.h5", lean=lean, backend="reference")
    assert twintrack.diff(its.tracker(lean=lean, batch=2).run(its.events), stored)["verdict"] == "identical"
    other = its.tracker(lean=lean).run(its.events.to_pandas(), field=0.51)
    assert twintrack.diff(other, stored)["verdict"] == "different"


def test_compare_pairs_the_tracks(its):
    hits = its.events.to_pandas()
    fewer = its.tracker().run(hits[hits.event != 2], events=its.events.to_pandas("events"))
    figures = twintrack.compare(its.tracks, fewer)
    lost = len(its.tracks[2].to_pandas())
    assert (figures["paired"], figures["only_a"], figures["only_b"]) == (len(fewer.to_pandas()), lost, 0)


def test_a_commands_failure_is_an_error(its, tmp_path):
    with pytest.raises(twintrack.InputError, match="did you mean 'alice-its'"):
        twintrack.simulate("alice-itz", tmp_path / "e.h5")
    with pytest.raises(twintrack.InputError, match="--evnts"):
        twintrack.simulate("alice-its", tmp_path / "e.h5", evnts=2)
    with pytest.raises(twintrack.InputError, match="input"):
        twintrack.run("its", its.events[:1], its.events.path)


def test_the_stub_lists_the_module():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    def defined(node):
        return {item.name: item for item in node.body if isinstance(item, ast.ClassDef | ast.FunctionDef)}

    stub = defined(ast.parse((SOURCE / "apps/python/twintrack/_core.pyi").read_text()))
    assert public(stub) == public(vars(twintrack._core))
    for name, node in stub.items():
        if isinstance(node, ast.ClassDef) and not node.bases:
            assert public(defined(node)) == public(vars(getattr(twintrack._core, name))), name


def test_all_that_is_public_has_a_docstring():
    for item in (getattr(twintrack, name) for name in twintrack.__all__):
        assert item.__doc__, item
        for name, member in inspect.getmembers(item) if inspect.isclass(item) else ():
            assert name.startswith("_") or name == "args" or inspect.getdoc(member), (item, name)


def test_the_benchmark_tracks_the_files_events(its, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["", "its", str(its.events.path), "reference", "--events", "7", "--seconds", "0"])
    runpy.run_path(str(SOURCE / "benchmarks/python_rate.py"), run_name="__main__")
    counts = [json.loads(line)["tracks"] for line in capsys.readouterr().out.splitlines()]
    assert counts == [len(its.tracks.to_pandas()) + len(its.tracks[:2].to_pandas())] * 3


@pytest.mark.skipif("TWINTRACK_BUILD" not in os.environ, reason="ctest names the build")
def test_a_wheels_contents_work_wherever_they_lie(its, tmp_path):
    build = os.environ["TWINTRACK_BUILD"]
    subprocess.run(["cmake", "--install", build, "--component", "python", "--prefix", tmp_path / "a"], check=True)
    site = (tmp_path / "a").rename(tmp_path / "site packages")
    device = twintrack.list_devices()[-1]
    script = f"""
import sys, twintrack, _twintrack_launcher
events = twintrack.read_events(sys.argv.pop(1))
twintrack.Tracker(events.detector, "its", backend="{device.backend}", device="{device.id}").run(events).write("t.h5")
assert {build!r} not in open("/proc/self/maps").read()
_twintrack_launcher.main()
"""
    words = [sys.executable, "-c", script, its.events.path, "diff", "t.h5", its.tracks.path]
    printed = subprocess.check_output(words, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, text=True)
    assert printed.startswith("identical")
    assert device.name in subprocess.check_output([site / "twintrack/bin/twintrack", "devices"], text=True)
