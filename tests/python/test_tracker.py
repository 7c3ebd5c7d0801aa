"""Tracker.run gives the command's bits for every form of input, and refuses what it cannot use."""

import gc
import sys
import threading

import awkward as ak
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import SAMPLES, assert_same_bits, command

import twintrack


def plain(sample):
    """The hits without IDs and truth, and their offsets."""
    hits = sample.events.to_numpy()
    return {k: v for k, v in hits.items() if k not in ("event", "hit_id", "particle_id")}, sample.events.column(
        "hits/offsets"
    )


def as_lists(hits):
    return {name: ak.unflatten(values, np.bincount(hits["event"])) for name, values in hits.items() if name != "event"}


def with_swapped_events(hits):
    """Two rows change places where the guess of the events' bounds does not look."""
    order = np.arange(len(hits["x"]))
    order[[2, -2]] = order[[-2, 2]]
    return {name: values[order] for name, values in hits.items()}


FORMS = {
    "mapping": lambda hits: hits,
    "structured": lambda hits: pd.DataFrame(hits).to_records(index=False),
    "big-endian": lambda hits: {k: v.astype(v.dtype.newbyteorder(">")) for k, v in hits.items()},
    "wide": lambda hits: pd.DataFrame({k: v.astype("f8" if v.dtype.kind == "f" else "i8") for k, v in hits.items()}),
    "all floats": lambda hits: pd.DataFrame(hits).astype(float),
    "nullable": lambda hits: pd.DataFrame(hits).astype({"layer": "Int8", "x": "Float32"}),
    "shuffled": lambda hits: pd.DataFrame(hits).sample(frac=1, random_state=1),
    "swapped": with_swapped_events,
    "indexed": lambda hits: pd.DataFrame(hits).rename(columns={"event": "entry"}).set_index("entry"),
    "no layers": lambda hits: {k: v for k, v in hits.items() if k != "layer"},
    "arrow": lambda hits: pa.concat_tables([pa.table(hits)[:100], pa.table(hits)[100:]]),
    "arrow lists": lambda hits: pa.table({k: ak.to_arrow(v, extensionarray=False) for k, v in as_lists(hits).items()}),
    "pandas lists": lambda hits: pd.DataFrame({k: v.tolist() for k, v in as_lists(hits).items()}),
    "awkward records": lambda hits: ak.zip(as_lists(hits)),
    "awkward lists": lambda hits: ak.Array(as_lists(hits)),
    "awkward flat": lambda hits: ak.Array(hits),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_commands_bits(its, form):
    hits = FORMS[form](its.events.to_numpy())
    assert_same_bits(
        its.tracker(batch=2).run(hits, events=its.events.to_pandas("events").drop(columns="event")), its.tracks
    )


@pytest.mark.parametrize("method", SAMPLES)
def test_each_method_on_each_device(samples, method):
    sample = samples[method]
    for device in twintrack.list_devices():
        tracker = sample.tracker(backend=device.backend, device=device.id)
        assert_same_bits(tracker.run(sample.events), sample.tracks)
    assert_same_bits(tracker.run(sample.events.to_awkward()), sample.tracks)


def test_rows_and_sectors_follow_from_positions(barrel):
    hits = barrel.events[:1].to_pandas().drop(columns=["layer", "sector", "frame"])
    found = barrel.tracker().run(hits, beam=(0.3, -0.2))
    assert len(found.to_pandas()) == pytest.approx(len(barrel.tracks[:1].to_pandas()), abs=1)


def test_without_ids_a_hit_is_its_position(its):
    hits, offsets = plain(its)
    found = its.tracker().run(hits, offsets=offsets)
    assert_same_bits(found, its.tracks, but=["track_hits/hit_id"])
    assert np.array_equal(found.to_pandas("hits").hit_id, its.tracks.to_pandas("hits").hit_index)


def test_an_array_of_points_is_one_event():
    radii = np.array([23.4, 31.4, 39.2, 196.2, 245.5, 343.9, 393.4])
    turn = np.arcsin(radii * 0.299792458e-3 * 0.5 / (2 * 1.5))  # pT is 1.5 GeV
    helices = [np.c_[radii * np.cos(a + turn), radii * np.sin(a + turn), 0.3 * radii] for a in (0, 2, 4)]
    tracker = twintrack.Tracker("alice-its", "its", backend="reference")
    for field in (0.5, -0.5):
        tracks = tracker.run(np.vstack(helices), field=field, vertices=np.zeros((1, 3))).to_pandas()
        assert tracks.pt.tolist() == pytest.approx([1.5] * 3, rel=0.01)
        assert sorted(tracks.phi) == pytest.approx([4 - 2 * np.pi, 0, 2], abs=1e-3)
        assert tracks.q.tolist() == [-np.sign(field)] * 3


def test_events_keep_their_numbers_and_may_be_empty(its):
    hits = its.events[:2].to_pandas()
    hits["event"] = np.where(hits.event == 0, 2**60 + 1, -3)
    found = its.tracker().run(hits, events={"event": [7, 2**60 + 1, 9, -3]})
    assert found.event_ids.tolist() == [7, 2**60 + 1, 9, -3]
    counts = ak.num(its.tracks.to_awkward().tracks)
    assert ak.num(found.to_awkward().tracks).tolist() == [0, counts[0], 0, counts[1]]
    assert its.tracker().run(hits).event_ids.tolist() == [-3, 2**60 + 1]
    for nothing in (its.tracker().run(hits[:0]), its.tracker().run(its.events[:0])):
        assert len(nothing) == 0
        assert list(nothing.to_pandas()) == list(found.to_pandas())


def test_settings_and_lean(its, tmp_path):
    settings = {"vertexing": {"enabled": True}, "passes.0.min_pt": np.float32(0.5)}
    expected = twintrack.run("its", its.events, tmp_path / "t.h5", settings=settings, lean=True, backend="reference")
    found = its.tracker(settings=settings, lean=True).run(its.events)
    assert_same_bits(found, expected)
    assert "min_pt = 0.5" in found.provenance["settings"]
    assert found.point == "inner"
    assert "hit_id" not in found.to_pandas("hits")


def test_results_are_views_that_outlive_tracker_and_hits(its):
    hits = its.events.to_numpy()
    found = its.tracker(batch=5).run(hits)
    first = found.column("tracks/inner_state")
    assert np.shares_memory(first, found.column("tracks/inner_state"))
    assert np.shares_memory(first, found[1:3].column("tracks/inner_state"))
    assert not first.flags.writeable
    hits["hit_id"][:] = 0
    assert_same_bits(found, its.tracks)
    del found
    gc.collect()
    its.tracker().run(its.events[2:])
    assert np.array_equal(first, its.tracks.column("tracks/inner_state"))


def test_columns_are_not_copied_on_their_way_in(its):
    from twintrack._grouping import given_tables, grouped

    hits = its.events.to_numpy()
    for table in (hits, pd.DataFrame(hits, copy=False), pa.table(hits), ak.zip(as_lists(hits))):
        arrays = grouped(given_tables(table, None, None, None), guess=True)
        assert np.shares_memory(arrays["hits/x"], hits["x"])


def test_other_threads_run_meanwhile(barrel):
    tracker, part = barrel.tracker(), next(barrel.events.batches(truth=False))
    steps, calling = [], threading.Event()
    other = threading.Thread(target=lambda: calling.wait() and steps.append("other"))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # the GIL now changes hands only where it is given up
    try:
        other.start()
        calling.set()
        tracker._tracker.run(part)
        steps.append("returned")
    finally:
        sys.setswitchinterval(interval)
        other.join()
    assert steps == ["other", "returned"]


def test_an_omitted_event_cannot_pass_for_empty(its):
    hits = its.events.to_pandas()
    found = its.tracker(settings={"max_work": 1}).run(hits[hits.event != 1], events={"event": range(5)})
    assert list(found.omitted) == [0, 2, 3, 4]
    with pytest.raises(twintrack.OmittedEventError, match=r"event 0 was not tracked: .*max_work"):
        found.to_pandas()
    assert found.without_omitted().to_awkward().event.tolist() == [1]


def changed(name, value, row=3):
    def change(hits):
        values = hits[name].astype(np.float64)
        values[row] = value
        return hits | {name: values}

    return change


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (changed("x", np.nan), r"event 0, hit_id \d+: x is nan, not a finite number"),
        (changed("layer", 7), "layer is 7, but the detector has layers 0 to 6"),
        (changed("layer", 65537), "hits/layer has the value 65537, but must hold exact integers from 0 to 65535"),
        (changed("layer", 0.5), "hits/layer has the value 0.5"),
        (changed("hit_id", -1), "hits/hit_id has the value -1"),
        (changed("hit_id", 2.0**53), "hits/hit_id has the value 9007199254740992"),
        (changed("hit_id", 5), "hit_id 5 is repeated"),
        (changed("event", np.nan), "hits/event has the value nan"),
        (lambda hits: hits | {"y": hits["y"][1:]}, r"hits/y has \d+ values, but x has"),
        (lambda hits: hits | {"y": hits["y"].astype(str)}, "hits/y must hold numbers"),
        (lambda hits: hits | {"y": np.ma.masked_greater(hits["y"], 0)}, "hits/y has missing values"),
        (lambda hits: hits | {"sector": hits["layer"]}, "sector and time belong to a chamber"),
        (lambda hits: {k.upper(): v for k, v in hits.items()}, "no column x, but only: EVENT"),
        (lambda hits: {k: v for k, v in hits.items() if k != "z"}, "no column z"),
        (lambda hits: ak.Array(as_lists(hits) | {"y": as_lists(hits)["y"][:, 1:]}), "lists of hits/y have other"),
    ],
)
def test_bad_hits_are_named(its, change, message):
    tracker = its.tracker()
    with pytest.raises(twintrack.InputError, match=message):
        tracker.run(change(its.events.to_numpy()))
    assert_same_bits(tracker.run(its.events[0]), its.tracks[0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"offsets": [0, 5]}, "but the events need 5"),
        ({"offsets": [0, 9, 5]}, "never fall"),
        ({"field": [0.5, 0.5]}, "events/field has 2 values, but the events need 5"),
        ({"field": 30}, "event 0: field is 30, outside its range"),
        ({"field": 1, "events": {"field": 1}}, "given twice"),
        ({"events": {"event": [1, 2, 3, 4, 1]}}, "two events have the ID 1"),
        ({"events": {"frame_count": 1}}, "but the event has 1 frame"),
        ({"vertices": {"x": [0], "y": [0], "z": [0]}}, "vertices need a column event"),
        ({"vertices": {"x": [0], "y": [0], "z": [0], "event": [8]}}, "name the event 8"),
    ],
)
def test_bad_arguments_are_named(its, arguments, message):
    hits, offsets = plain(its)
    with pytest.raises(twintrack.InputError, match=message):
        its.tracker().run(hits, **{"offsets": offsets} | arguments)


def test_unused_columns_are_named(its):
    with pytest.warns(UserWarning, match="not used: sigma_U") as caught:
        its.tracker().run(its.events[0].to_pandas().rename(columns={"sigma_u": "sigma_U"}))
    assert caught[0].filename == __file__


def test_another_frame_length_is_refused(its):
    with pytest.raises(twintrack.InputError, match=r"events\.detector"):
        twintrack.Tracker("alice-its", "its", backend="reference").run(its.events)


def test_errors_have_the_commands_messages(its, tmp_path):
    run = ("run", "its", its.events.path, "-o", tmp_path / "t.h5")
    with pytest.raises(twintrack.InputError) as error:
        its.tracker(settings=["passes.0.min_pT=1"])
    assert command(*run, "--set", "passes.0.min_pT=1").stderr.endswith(f"twintrack: error: {error.value}\n")
    with pytest.raises(twintrack.DeviceError) as error:
        its.tracker(backend="offload", device=99)
    assert command(*run, "--device", 99).stderr == f"twintrack: error: {error.value}\n"
