"""Reading and writing files, and the physical columns."""

import runpy
import sys

import awkward as ak
import numpy as np
import pandas as pd
import pyarrow.parquet
import pytest
import uproot
from conftest import SOURCE, assert_same_bits, command

import twintrack


def assert_as_exported(table, tracks, option, *more):
    path = tracks.path.with_suffix(".csv")
    assert command("export", tracks.path, option, path, *more).returncode == 0
    exported = pd.read_csv(path, float_precision="round_trip")
    assert len(exported) > 0
    for name in exported:
        expected = exported[name].fillna(-1 if name.endswith("_id") else 0 if name == "q" else np.nan)
        np.testing.assert_array_equal(table[name], expected.astype(table[name].dtype), name)


@pytest.mark.parametrize("method", ["its", "tpc", "its-tpc"])
@pytest.mark.parametrize("point", ["perigee", "inner", "outer"])
def test_tracks_are_those_of_export(samples, method, point):
    tracks = samples[method].tracks
    assert_as_exported(tracks.at(point).to_pandas(), tracks, "--tracks", "--at", point)


@pytest.mark.parametrize("table", ["hits", "vertices", "decays"])
def test_other_tables_are_those_of_export(barrel, table):
    assert_as_exported(barrel.tracks.to_pandas(table), barrel.tracks, "--" + table)


def test_what_was_not_measured_is_nan(its, tmp_path):
    events = twintrack.simulate("alice-its", tmp_path / "e.h5", preset="pp", frames=4, field=0)
    tracks = twintrack.Tracker(events.detector, "its", backend="reference").run(events).to_pandas()
    assert len(tracks) > 0
    assert tracks.pt.isna().all() and tracks.px.isna().all() and (tracks.q == 0).all() and tracks.eta.notna().all()

    from twintrack._arrays import stored_columns
    from twintrack._physics import track_parameters

    stored = stored_columns(next(its.tracks.batches()), "tracks")
    stored = {name: values[stored["flags"] == 0][:2] for name, values in stored.items()} | {"flags": np.array([0, 4])}
    for name, values in track_parameters(stored, "perigee").items():
        assert values[1] == 0 if name == "q" else np.isnan(values[1]).all() and not np.isnan(values[0]).any()


def test_covariances_are_whole_and_in_the_columns_parameters(its):
    stored = its.tracks.column("tracks/perigee_covariance")
    assert np.array_equal(np.nan_to_num(its.tracks.to_numpy()["covariance"][:, 1, 4]), stored[:, 11])
    assert np.array_equal(its.tracks.to_pandas().cov_d0_q_over_p.fillna(0), stored[:, 10])

    def angles(state):
        u, z, sin_phi, tan_lambda, q_over_pt = state
        return np.array(
            [u, z, np.arcsin(sin_phi), np.pi / 2 - np.arctan(tan_lambda), q_over_pt / np.hypot(1, tan_lambda)]
        )

    outer = its.tracks.at("outer").to_numpy()
    states, packed = (its.tracks.column("tracks/outer_" + name).astype(float) for name in ("state", "covariance"))
    for row in range(10):
        state, covariance = states[row, 2:], np.zeros((5, 5))
        covariance[np.tril_indices(5)] = packed[row]
        covariance += np.tril(covariance, -1).T
        jacobian = np.array([angles(state + step) - angles(state - step) for step in 1e-6 * np.eye(5)]).T / 2e-6
        np.testing.assert_allclose(outer["covariance"][row], jacobian @ covariance @ jacobian.T, rtol=1e-5)
        np.testing.assert_allclose([outer["theta"][row], outer["q_over_p"][row]], angles(state)[3:], rtol=1e-6)


def test_momenta_are_those_of_the_particles(its):
    hits = its.tracks.to_pandas("hits").merge(its.events.to_pandas(), on=["event", "hit_id"])
    owners = hits.groupby(["event", "track_id"]).particle_id.first().reset_index()
    pairs = its.tracks.to_pandas().merge(owners).merge(its.events.to_pandas("particles"), on=["event", "particle_id"])
    for name in ("pt", "eta", "phi", "q", "px", "py", "pz"):
        assert np.nanmedian(np.abs(pairs[name + "_x"] - pairs[name + "_y"])) < 0.02, name


@pytest.mark.parametrize("chosen", [slice(1, 4), slice(None, None, -2), -1, [3, 0], np.arange(5) % 3 == 0, slice(2, 2)])
def test_a_selection_has_its_own_events(its, chosen):
    ids = np.atleast_1d(np.arange(5)[chosen])
    in_memory = its.tracker(batch=2).run(its.events)
    for whole, part in [
        (its.tracks, twintrack.read_tracks(its.tracks.path, events=chosen)),
        (its.tracks, in_memory[chosen]),
        (its.events, twintrack.read_events(its.events.path)[chosen]),
    ]:
        assert np.array_equal(part.event_ids, ids)
        assert part.path is None
        pd.testing.assert_frame_equal(part.to_pandas(), whole.to_pandas().set_index("event").loc[ids].reset_index())


def test_chunks_cover_the_events(its):
    assert [chunk.event_ids.tolist() for chunk in its.tracks[1:].chunks(3)] == [[1, 2, 3], [4]]


def test_only_the_chosen_events_are_read(barrel, tmp_path):
    data = bytearray(barrel.events.path.read_bytes())
    data[data.index(barrel.events.column("hits/x")[-8:].tobytes())] ^= 1
    (tmp_path / "damaged.h5").write_bytes(data)
    events = twintrack.read_events(tmp_path / "damaged.h5")
    assert_same_bits(events[0], barrel.events[0])
    with pytest.raises(twintrack.InputError, match="/hits/x is damaged"):
        events[-1].to_pandas()


def test_awkward_nests_the_same_values(barrel):
    tracks = barrel.tracker(batch=4).run(barrel.events)
    events = tracks.to_awkward()
    assert events.event.tolist() == list(range(6))
    assert np.array_equal(
        ak.flatten(events.tracks.covariance).to_numpy(), tracks.to_numpy()["covariance"], equal_nan=True
    )
    assert np.array_equal(ak.ravel(events.tracks.hit_id).to_numpy(), tracks.to_pandas("hits").hit_id)
    assert ak.all(ak.num(events.tracks.hit_id, axis=2) == events.tracks.hit_count)
    assert ak.ravel(events.tracks[events.decays.negative_track_id].q).tolist() == [-1] * len(tracks.to_pandas("decays"))
    assert len(tracks[:0].to_awkward()) == 0


@pytest.mark.parametrize("chosen", [[0, 1, 4], slice(0)])
def test_parquet_and_root_hold_the_tables(barrel, tmp_path, chosen):
    for data in (barrel.tracks[chosen], barrel.events[chosen]):
        data.to_root(tmp_path / "all.root")
        with uproot.open(tmp_path / "all.root") as file:
            assert file.classnames(cycle=False) == dict.fromkeys(data.table_names, "TTree")
            for name in data.table_names:
                expected = data.to_pandas(name)
                pd.testing.assert_frame_equal(pd.DataFrame(file[name].arrays(library="np")), expected)
                data.to_parquet(tmp_path / "one.parquet", name)
                pd.testing.assert_frame_equal(
                    pyarrow.parquet.ParquetFile(tmp_path / "one.parquet").read().to_pandas(), expected
                )
                pd.testing.assert_frame_equal(data.to_arrow(name).to_pandas(), expected)


def test_a_failed_output_loses_nothing(its, tmp_path):
    for write in (its.tracks.to_root, its.tracks.to_parquet, its.tracks[:1].write):
        with pytest.raises(twintrack.InputError, match="input"):
            write(its.tracks.path)
    (tmp_path / "e.h5").write_text("earlier")
    with pytest.raises(twintrack.InputError, match=r"e\.h5: event 0, hit_id 0: r = 5 mm, z = 0 mm lies in no layer"):
        twintrack.write_events(tmp_path / "e.h5", "alice-its", {"x": [5], "y": [0], "z": [0]})
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"e.h5": "earlier"}


def test_written_events_are_the_simulators_file(barrel, tmp_path):
    events = barrel.events
    hits = events.to_pandas().sample(frac=1, random_state=2).astype({"particle_id": "int64"})
    hits["particle_id"] = hits.particle_id.replace(0, -1)
    tables = {name: events.to_pandas(name) for name in ("events", "particles")}
    twintrack.write_events(tmp_path / "tables.h5", events.detector, hits, **tables)
    twintrack.write_events(tmp_path / "awkward.h5", events.detector, events.to_awkward())
    events.write(tmp_path / "copy.h5")
    for file in tmp_path.iterdir():
        assert file.read_bytes() == events.path.read_bytes(), file.name


def test_given_vertices_reach_file_and_tracker(its, tmp_path):
    vertices = its.tracks.to_pandas("vertices")[["event", "x", "y", "z", "frame"]][::-1]
    hits = its.events.to_pandas()
    events = twintrack.write_events(tmp_path / "e.h5", its.events.detector, hits, vertices=vertices)
    assert sorted(events.to_pandas("vertices").z) == sorted(vertices.z)
    expected = twintrack.run("its", events, tmp_path / "t.h5", backend="reference")
    assert (expected.to_pandas("vertices").source == 2).any()
    assert_same_bits(its.tracker().run(hits, vertices=vertices), expected)
    assert_same_bits(its.tracker().run(events), expected)


def test_an_incomplete_file_says_so(its, tmp_path):
    with pytest.raises(twintrack.DeviceError, match="max_work"):
        twintrack.run("its", its.events, tmp_path / "t.h5", settings={"max_work": 1}, backend="reference")
    tracks = twintrack.read_tracks(tmp_path / "t.h5")
    with pytest.raises(twintrack.OmittedEventError, match=r"event 0 was not tracked: .*t\.h5 is incomplete"):
        tracks.to_parquet(tmp_path / "t.parquet")
    assert len(tracks.without_omitted()) == 5 - len(tracks.omitted)


def test_files_of_the_first_release_open(tmp_path):
    stored = SOURCE / "tests/cli/stored"
    (tmp_path / "t.h5").write_bytes((stored / "tracks-v1.h5").read_bytes())
    tracks = twintrack.read_tracks(tmp_path / "t.h5")
    assert_as_exported(tracks.to_pandas(), tracks, "--tracks")
    with pytest.raises(twintrack.InputError, match="no state at 'perigee'; choose from inner, outer"):
        tracks.at("perigee")
    assert set(tracks.to_pandas("hits").hit_id) <= set(
        twintrack.read_events(stored / "events-v1.h5").to_pandas().hit_id
    )


def test_wrong_files_and_names_are_named(its, tmp_path):
    with pytest.raises(twintrack.InputError) as error:
        twintrack.read_tracks(its.events.path)
    assert str(error.value) in command("export", its.events.path, "--tracks", tmp_path / "t.csv").stderr
    with pytest.raises(twintrack.InputError, match="absent"):
        twintrack.read_events(tmp_path / "absent.h5")
    with pytest.raises(twintrack.InputError, match="did you mean 'vertices'"):
        its.tracks.to_pandas("vertexes")
    with pytest.raises(twintrack.InputError, match="did you mean 'tracks/chi2'"):
        its.tracks.column("tracks/chi")


def test_the_example_finds_the_k0s(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["spectra.py", str(tmp_path / "spectra.png"), "12"])
    monkeypatch.setenv("MPLBACKEND", "agg")
    runpy.run_path(str(SOURCE / "apps/examples/spectra.py"))
    assert float(capsys.readouterr().out.split()[-2]) == pytest.approx(497.6, abs=5)
    assert (tmp_path / "spectra.png").read_bytes().startswith(b"\x89PNG")
