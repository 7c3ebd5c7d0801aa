// Events files as users write them with h5py, starting from the example in docs/formats.md.
#include "io/events/reader.hpp"
#include "tests/cli/shell.hpp"

namespace twintrack::test {

struct WithH5py : InShell {
  /// Writes events.h5 with the manual's example, and then runs `script`. In that, `with copy(name) as f` edits a copy,
  /// and `put(f, name, ...)` writes a dataset anew, by default with the same values.
  static void python(const std::string& script) {
    const std::string page = read(TWINTRACK_SOURCE_DIR "/docs/formats.md"), opening = "```python\n";
    BOOST_REQUIRE(page.find(opening) != std::string::npos);
    const std::size_t start = page.find(opening) + opening.size();
    write("write.py", page.substr(start, page.find("```", start) - start) + R"(
import shutil
import numpy as np
def copy(name): return h5py.File(shutil.copy("events.h5", name + ".h5"), "a")
def put(f, name, **options):
    old = f.pop(name, None)
    if "shape" not in options and "data" not in options: options["data"] = old[:]
    return f.create_dataset(name, **options)
)" + script);
    shell("ln -s '" TWINTRACK_SOURCE_DIR "/data' . && '" TWINTRACK_PYTHON "' write.py");
  }

  static std::string checksum_of(const std::string& name) {
    io::EventsReader reader(name + ".h5");
    Events events;
    reader.read(events);
    return reader.checksum();
  }

  /// Without plugins, whatever this machine has. The time limit only turns a hang into a failure.
  static void check_run_refused(const std::vector<std::pair<std::string, std::string>>& cases) {
    for (const auto& [name, message] : cases) {
      const std::string run = fmt::format("twintrack run its {}.h5 -o t.h5 --backend reference", name);
      check_contains(shell("HDF5_PLUGIN_PRELOAD=:: timeout 100 " + run, 2), message);
    }
    BOOST_TEST(listing().find("t.h5.") == std::string::npos);
    BOOST_TEST(!std::filesystem::exists("t.h5"));
  }
};

BOOST_FIXTURE_TEST_SUITE(h5py, WithH5py)

BOOST_AUTO_TEST_CASE(the_example_runs_and_any_way_of_storing_it_gives_the_same_events) {
  python(R"(
def store(name, integer="i8", real="f8", **options):
    with copy(name) as f:
        for path in ["events/field"] + ["hits/" + column for column in f["hits"]]:
            put(f, path, dtype=real if f[path].dtype.kind == "f" else integer, **options)
store("narrow", "u1", "f4")
store("big-endian", ">i2", ">f8")
store("gzip", ">u4", ">f4", compression="gzip", shuffle=True, fletcher32=True)
store("growing", chunks=(2,), maxshape=(None,))
with copy("half") as f: put(f, "events/field", dtype="f2")
with copy("fill") as f: put(f, "events/field", shape=(2,), dtype="f4", fillvalue=-0.5)
with copy("bytes") as f: f.attrs["format"] = np.bytes_("twintrack-events")
with copy("linked") as f:
    f.move("events", "mine")
    f["events"] = h5py.SoftLink("/mine")
    f["alias"] = f["hits"]
    f["elsewhere"] = h5py.ExternalLink("absent.h5", "/")
with h5py.File("events.h5") as f, h5py.File("latest.h5", "w", libver="latest", userblock_size=512) as g:
    g.attrs.update(f.attrs)
    for group in f: f.copy(group, g)
with copy("many-chunks") as f:
    put(f, "hits/offsets", data=[0, 1500, 2500])
    for name, value in dict(hit_id=np.arange(2500), x=23.4, y=0.0, z=np.arange(2500) / 32, layer=0).items():
        put(f, "hits/" + name, data=np.broadcast_to(value, 2500), chunks=(1 if name == "z" else 999,))
)");
  check_contains(shell("twintrack run its events.h5 -o t.h5 --backend reference"), "from 3 hits in 2 events");
  for (const char* name : {"narrow", "big-endian", "gzip", "growing", "half", "fill", "bytes", "linked", "latest"}) {
    BOOST_CHECK_MESSAGE(checksum_of(name) == checksum_of("events"), name);
  }
  Events events;
  io::EventsReader("many-chunks.h5").read_event(1, events);
  std::vector<float> z(1000);
  for (std::size_t i = 0; i < z.size(); ++i) z[i] = static_cast<float>(1500 + i) / 32;
  check_values(events.z, z);
}

BOOST_AUTO_TEST_CASE(bad_and_oversized_files_give_exit_2_and_the_cause) {
  python(R"(
import os
os.mkfifo("pipe.h5")
open("short.h5", "wb").write(open("events.h5", "rb").read()[:-10])
with copy("newer") as f: f.attrs["format_version"] = 2
with copy("backwards") as f: f["hits/offsets"][1] = 4
with copy("index") as f: f["hits/layer"][2] = 7
with copy("column") as f: put(f, "hits/x", shape=(3, 1), data=np.ones(3))
with copy("cube") as f: put(f, "hits/x", data=np.ones((3, 1, 1)))
with copy("text") as f: put(f, "hits/x", data=["a", "b", "c"])
with copy("lzf") as f: put(f, "hits/z", compression="lzf", chunks=(99,), maxshape=(None,))
with copy("checksum") as f: at = put(f, "hits/z", fletcher32=True).id.get_chunk_info(0).byte_offset
with open("checksum.h5", "r+b") as f: f.seek(at); f.write(b"!")

with copy("many-hits") as f: f["hits/offsets"][2] = 2**28 + 3
with copy("many-events") as f: put(f, "hits/offsets", shape=(2**26,), dtype="u8", fillvalue=0)
with copy("unwritten") as f: put(f, "hits/z", shape=(3,), dtype="f4")
with copy("partly") as f: put(f, "hits/z", shape=(3,), dtype="f4", chunks=(2,))[0] = 1
with copy("chunk") as f: put(f, "hits/z", shape=(3,), dtype="f4", chunks=(2**26 + 1,), maxshape=(None,), compression=1)
with copy("deep") as f: f.create_group("a/" * 600 + "a")
with copy("long-detector") as f: f.attrs["detector"] += " " * 2**20

with copy("link") as f: f["hits/frame"] = h5py.ExternalLink("pipe.h5", "/x")
with copy("group-link") as f:
    del f["events"]
    f["far"] = h5py.ExternalLink("pipe.h5", "/")
    f["events"] = h5py.SoftLink("/far/events")
with copy("storage") as f: put(f, "hits/z", shape=(3,), dtype="f4", external=[("pipe.h5", 0, 12)])
with copy("virtual") as f:
    layout = h5py.VirtualLayout((3,), "u4")
    layout[:] = h5py.VirtualSource("pipe.h5", "x", (3,))
    f.create_virtual_dataset("hits/frame", layout)
)");
  check_run_refused({{"pipe", "it is a folder, a pipe or a device"},
                     {"short", "short.h5: not a readable HDF5 file: truncated"},
                     {"newer", "has format version 2"},
                     {"backwards", "/hits/offsets goes backwards in row 2"},
                     {"index", "event 1, hit_id 1: layer is 7"},
                     {"column", "/hits/x must have one dimension"},
                     {"cube", "/hits/x has 3 dimensions"},
                     {"text", "/hits/x must hold numbers"},
                     {"lzf", "/hits/z needs the filter 'lzf' (number 32000)"},
                     {"checksum", "/hits/z is damaged: data error detected by Fletcher32"},
                     {"many-hits", "event 1 has more than the limit of 268435456 hits"},
                     {"many-events", "/hits/offsets declares 67108864 rows"},
                     {"unwritten", "/hits/z was never written"},
                     {"partly", "/hits/z was only partly written"},
                     {"chunk", "/hits/z has compressed chunks of 67108865 rows, over the limit"},
                     {"deep", "longer than the limit of 1024 bytes"},
                     {"long-detector", "attribute 'detector': TOML may have at most 1048576 bytes"},
                     {"link", "/hits/frame is a link to another file"},
                     {"group-link", "/events is a link to another file"},
                     {"storage", "/hits/z has external storage"},
                     {"virtual", "/hits/frame is a virtual dataset"}});
}

BOOST_AUTO_TEST_CASE(a_bad_index_in_the_last_part_is_refused_before_any_stage) {
  python(R"(
with copy("late") as f:
    count = 1100000
    put(f, "hits/offsets", data=[0, 2, count - 1, count])
    put(f, "hits/hit_id", data=np.arange(count, dtype="u4"))
    for name, value in dict(x=23.4, y=0.0, z=0.0, layer=0).items():
        column = put(f, "hits/" + name, shape=(count,), dtype=type(value), chunks=True, fillvalue=value)
    column[-1] = 7
    del f["events"]
)");
  const std::string run = "twintrack run its -o t.h5 --backend reference --verbose ";
  check_contains(shell(run + "events.h5"), "\nstage ");
  const std::string text = shell(run + "late.h5", 2);
  check_contains(text, "event 2, hit_id 1099999: layer is 7");
  BOOST_TEST(text.find("stage ") == std::string::npos);
}

BOOST_AUTO_TEST_CASE(diff_skips_the_users_data_that_it_cannot_compare) {
  python(R"(
for name, value in dict(a=1, b=2).items():
    with copy(name) as f:
        f["notes/text"] = name
        f["notes/cube"] = np.full((2, 2, 2), value)
        f["notes/offsets"] = [0.5]
        f["notes/link"] = h5py.ExternalLink("events.h5", "/hits/x")
with h5py.File(shutil.copy("a.h5", "c.h5"), "a") as f: f["notes/offsets"][0] = 1.5
)");
  const std::string text = shell("twintrack diff a.h5 b.h5");
  BOOST_TEST(text.starts_with("identical"));
  for (const std::string name : {"text", "cube", "link"}) check_contains(text, "not compared: a.h5: /notes/" + name);
  check_contains(shell("twintrack diff a.h5 c.h5", 1), "/notes/offsets: 1 unequal value");
}

BOOST_AUTO_TEST_CASE(a_small_chamber_has_its_own_profile_and_its_tracks_table_counts) {
  shell(
      "twintrack simulate --detector mpd-tpc --dndeta 3 -o e.h5 && twintrack run tpc e.h5 -o a.h5 --backend reference");
  check_contains(shell("twintrack score e.h5 a.h5"), "profile mpd");
  python(R"(
with h5py.File(shutil.copy("a.h5", "b.h5"), "a") as f: f["tpc_tracks/time"][0] += 1
with h5py.File(shutil.copy("a.h5", "c.h5"), "a") as f:
    for column in f["tpc_tracks"]: put(f, "tpc_tracks/" + column, data=f["tpc_tracks"][column][:0])
    put(f, "tpc_tracks/offsets", data=[0, 0])
)");
  check_contains(shell("twintrack diff a.h5 b.h5", 1), "0 with other hits, 1 refitted");
  check_contains(shell("twintrack export c.h5 --tracks t.csv", 2), "/tpc_tracks must have a row for each track");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
