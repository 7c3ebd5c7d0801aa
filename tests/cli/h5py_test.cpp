// Events files as users write them with h5py, starting from the example in docs/formats.md.
#include "io/events/reader.hpp"
#include "tests/cli/shell.hpp"

namespace twintrack::test {

struct WithH5py : InShell {
  /// Writes events.h5 with the manual's example, and then runs `script`. In that, `with copy(name) as f` edits a copy,
  /// and `put(f, name, ...)` writes a dataset anew, by default with the same values. `link` and `join`
  /// replace one by an external link and by a virtual dataset of (rows, source) pairs.
  static void python(const std::string& script) {
    const std::string page = read(TWINTRACK_SOURCE_DIR "/docs/formats.md"), opening = "```python\n";
    BOOST_REQUIRE(page.find(opening) != std::string::npos);
    const std::size_t start = page.find(opening) + opening.size();
    write("write.py", page.substr(start, page.find("```", start) - start) + R"(
import os, shutil
import numpy as np
def copy(name): return h5py.File(shutil.copy("events.h5", name + ".h5"), "a")
def put(f, name, **options):
    old = f.pop(name, None)
    if "shape" not in options and "data" not in options: options["data"] = old[:]
    return f.create_dataset(name, **options)
def link(f, name, file, target=None):
    f.pop(name, None)
    f[name] = h5py.ExternalLink(file, target or name)
def source(file, name="hits/z", shape=(3,)): return h5py.VirtualSource(file, name, shape)
def join(f, name, *parts, rows=3, dtype="f8"):
    f.pop(name, None)
    layout = h5py.VirtualLayout((rows,), dtype, maxshape=(None,))
    for where, part in parts: layout[where] = part
    f.create_virtual_dataset(name, layout)
def series(f, name, pattern):
    del f[name]
    space, layout = h5py.h5s.create_simple((0,), (h5py.UNLIMITED,)), h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    space.select_hyperslab((0,), (h5py.UNLIMITED,), (1,), (1,))
    layout.set_virtual(space, pattern, b"z", h5py.h5s.create_simple((1,)))
    h5py.h5d.create(f.id, name.encode(), h5py.h5t.NATIVE_DOUBLE, space, layout)
ALL, ENDLESS = slice(0, 3), slice(0, h5py.UNLIMITED)
)" + script);
    shell("ln -s '" TWINTRACK_SOURCE_DIR "/data' . && '" TWINTRACK_PYTHON "' write.py");
  }

  static std::string checksum_of(const std::string& name) {
    io::EventsReader reader(name + ".h5");
    Events events;
    reader.read(events);
    return reader.checksum().text();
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
store("large-chunk", compression=1, chunks=(2**18,), maxshape=(None,))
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
  for (const char* name :
       {"narrow", "big-endian", "gzip", "large-chunk", "growing", "half", "fill", "bytes", "linked", "latest"}) {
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
with copy("many-events") as f: put(f, "hits/offsets", shape=(2**26 + 2,), dtype="u8", fillvalue=0)
with copy("unwritten") as f: put(f, "hits/z", shape=(3,), dtype="f4")
with copy("partly") as f: put(f, "hits/z", shape=(3,), dtype="f4", chunks=(2,))[0] = 1
with copy("long-detector") as f: f.attrs["detector"] += " " * 2**20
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
                     {"checksum", "/hits/z is damaged: "},
                     {"many-hits", "event 1 has more than the limit of 268435456 hits"},
                     {"many-events", "/hits/offsets must be a list of one entry more than the events (at most"},
                     {"unwritten", "/hits/z was never written"},
                     {"partly", "/hits/z was only partly written"},
                     {"long-detector", "attribute 'detector': TOML may have at most 1048576 bytes"}});
}

BOOST_AUTO_TEST_CASE(values_in_other_files_give_the_same_events) {
  python(R"(
z = np.array([1.0, 1.3, -7.0])
os.mkdir("sub")
shutil.copy("events.h5", "sub/near.h5")
with h5py.File("sub/parts.h5", "w") as f: f["head"], f["tail"], f["cube"] = z[:2], z[2:], np.tile(z, (2, 2, 1))
with copy("sub/link") as f:
    link(f, "hits/x", "near.h5")
    link(f, "hits/y", "events.h5")  # in the working folder
    link(f, "hits/z", "/moved/away/near.h5")
with copy("groups") as f:
    link(f, "hits", "sub/link.h5")
    link(f, "events", "sub/near.h5")
with copy("sub/virtual") as f:
    join(f, "hits/z", (slice(2, 3), source("parts.h5", "tail", (1,))), (slice(0, 2), source("parts.h5", "head", (2,))))
    f.move("hits/x", "mine")
    join(f, "hits/x", *[(slice(i, 3, 2), source(".", "mine")[i::2]) for i in (0, 1)])
with copy("nested") as f:
    join(f, "hits/x", (ALL, source("sub/virtual.h5", "hits/x")))
    join(f, "hits/y", (ALL, source("groups.h5", "hits/y")))
    join(f, "hits/z", (ALL, source("sub/parts.h5", "cube", (2, 2, 3))[1, 0, :]))
with copy("endless") as f: join(f, "hits/z", (ENDLESS, source("events.h5")[ENDLESS]))
for i in range(3):
    with h5py.File(f"z%{i}.h5", "w") as f: f["z"] = z[i:i + 1]
with copy("series") as f: series(f, "hits/z", b"z%%%b.h5")
with copy("sub/raw") as f: put(f, "hits/z", external=[("a.bin", 5, 8), ("b.bin", 0, h5py.h5f.UNLIMITED)])
with copy("unwritten") as f:
    f.create_dataset("hits/frame", shape=(3,), dtype="u4")
    f.create_dataset("events/beam_x", shape=(2,), dtype="f4", chunks=(1,))[0] = 0

count = 4500000
with h5py.File("large.h5", "w") as f: f.create_dataset("id", data=np.arange(count, dtype="u4"))
with copy("small") as f:
    put(f, "hits/offsets", data=[0, 2, count])
    link(f, "hits/hit_id", "large.h5", "id")
    for name in "x", "y", "z", "layer": join(f, "hits/" + name, (slice(None), source("large.h5", "id", (count,))), rows=count)
    f.create_dataset("hits/frame", shape=(count,), dtype="u4")
)");
  for (const char* name :
       {"sub/link", "groups", "sub/virtual", "nested", "endless", "series", "sub/raw", "unwritten"}) {
    BOOST_CHECK_MESSAGE(checksum_of(name) == checksum_of("events"), name);
  }
  BOOST_TEST(io::EventsReader("small.h5").hit_count() == 4500000U);
  BOOST_TEST(shell("twintrack diff events.h5 groups.h5").starts_with("identical"));
  BOOST_TEST(shell("twintrack diff events.h5 endless.h5").starts_with("identical"));
  BOOST_TEST(shell("twintrack diff unwritten.h5 unwritten.h5").starts_with("identical"));
  for (const std::string files : {"groups.h5 -o sub/near.h5", "nested.h5 -o sub/parts.h5", "sub/raw.h5 -o b.bin"}) {
    check_contains(shell("twintrack run its --backend reference " + files, 2), "this output is also an input");
  }
  shell("mkdir far && mv sub/near.h5 sub/parts.h5 far && mv a.bin b.bin sub");
  for (const std::string name : {"link", "virtual", "raw"}) {
    const std::string run = "twintrack run its -o t.h5 --backend reference sub/" + name + ".h5";
    shell(run, 2);
    shell("HDF5_EXT_PREFIX=no:far HDF5_VDS_PREFIX='${ORIGIN}/../far' HDF5_EXTFILE_PREFIX='${ORIGIN}' " + run);
  }
}

BOOST_AUTO_TEST_CASE(values_that_other_files_do_not_give_are_refused) {
  python(R"(
os.mkfifo("pipe.h5")
os.mkdir("folder.h5")
for name, file in dict(pipe="pipe.h5", device="/dev/zero", folder="folder.h5", absent="absent.h5").items():
    with copy("link-" + name) as f: link(f, "hits/frame", file)
    with copy("group-" + name) as f: link(f, "events", file)
    with copy("raw-" + name) as f: put(f, "hits/z", shape=(3,), dtype="f4", external=[(file, 0, 12)])
    with copy("virtual-" + name) as f: join(f, "hits/z", (ENDLESS, source(file)[ENDLESS]))
with copy("soft") as f:
    del f["events"]
    link(f, "far", "pipe.h5", "/")
    f["events"] = h5py.SoftLink("/far/events")
with copy("chain") as f: link(f, "hits/frame", "link-pipe.h5")
with copy("dangling") as f: f["hits/frame"] = h5py.SoftLink("/nothing")
with copy("loop") as f: link(f, "hits/z", "loop.h5")
with copy("no-target") as f: link(f, "hits/frame", "events.h5")
open("short.bin", "wb").write(bytes(12))
with copy("short") as f: put(f, "hits/z", shape=(3,), dtype="f4", external=[("short.bin", 1, 12)])
with copy("unwritten") as f: put(f, "hits/z", shape=(3,), dtype="f4")
for name, part in dict(no_source=source("events.h5", "nothing"), deep_pipe=source("virtual-pipe.h5"),
                       linked_pipe=source("link-pipe.h5", "hits/frame"), itself=source("."), not_hdf5=source("short.bin"),
                       empty=source("unwritten.h5"), few=source("events.h5", "events/field"),
                       beyond=source("events.h5", shape=(4,))[1:]).items():
    with copy(name) as f: join(f, "hits/z", (ALL, part))
with copy("gap") as f: join(f, "hits/z", *[(slice(0, 3, 2), source("events.h5")[:2])] * 2)
with h5py.File("z0.h5", "w") as f: f["z"] = [1.0]
with copy("uneven") as f:
    join(f, "hits/z", (slice(0, h5py.UNLIMITED, 2), source("events.h5")[ENDLESS]),
         (slice(1, h5py.UNLIMITED, 2), source("z0.h5", "z", (1,))[ENDLESS]))
os.mkfifo("z1.h5")
with copy("series") as f: series(f, "hits/z", b"z%b.h5")
with copy("many") as f:
    put(f, "hits/offsets", data=[0, 2] + [3] * 39)
    parts = [(slice(i, i + 1), source(shutil.copy("z0.h5", f"field{i}.h5"), "z", (1,))) for i in range(40)]
    join(f, "events/field", *parts, rows=40)
)");
  for (const std::string way : {"link-", "group-", "raw-", "virtual-"}) {
    const std::string irregular = "is a folder, a pipe or a device";
    check_run_refused({{way + "pipe", irregular},
                       {way + "device", irregular},
                       {way + "folder", way == "virtual-" ? "'folder.h5': no such file" : irregular},
                       {way + "absent", way == "raw-"       ? "absent.h5: No such file"
                                        : way == "virtual-" ? "'absent.h5': no such file"
                                                            : "'absent.h5' is not found"}});
  }
  check_run_refused({{"soft", "/events is a broken link: pipe.h5 is a folder, a pipe"},
                     {"chain", "pipe.h5 is a folder, a pipe"},
                     {"dangling", "/hits/frame is a broken link"},
                     {"loop", "too many links"},
                     {"no-target", "/hits/frame is a broken link"},
                     {"short", "short.bin, which has 12 bytes instead of 13"},
                     {"no_source", "/hits/z is a virtual dataset that lacks its source 'nothing'"},
                     {"deep_pipe", "pipe.h5 is a folder, a pipe"},
                     {"linked_pipe", "pipe.h5 is a folder, a pipe"},
                     {"itself", "is a source of itself"},
                     {"not_hdf5", "short.bin: file signature not found"},
                     {"empty", "unwritten.h5 was never written"},
                     {"few", "takes more than its source 'events/field'"},
                     {"beyond", "takes more than its source 'hits/z'"},
                     {"gap", "no source gives row 1"},
                     {"uneven", "no source gives row 3"},
                     {"series", "z1.h5 is a folder, a pipe"}});
  const std::string run = "twintrack run its many.h5 -o t.h5 --backend reference";
  check_contains(shell("(ulimit -n 30 && " + run + ")", 2), "more files than may be open at once");
  shell(run);
}

BOOST_AUTO_TEST_CASE(a_bad_index_in_the_last_batch_is_refused_and_spares_the_earlier_output) {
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
  write("t.h5", "earlier");
  check_contains(shell("twintrack run its -o t.h5 late.h5", 2), "event 2, hit_id 1099999: layer is 7");
  BOOST_TEST(read("t.h5") == "earlier");
  BOOST_TEST(listing().find("t.h5.") == std::string::npos);
}

BOOST_AUTO_TEST_CASE(diff_skips_the_users_data_that_it_cannot_compare) {
  python(R"(
for name, value in dict(a=1, b=2).items():
    with copy(name) as f:
        f["notes/text"] = name
        f["notes/cube"] = np.full((2, 2, 2), value)
        f["notes/offsets"] = [0.5]
        f["notes/link"] = h5py.ExternalLink("absent.h5", "/hits/x")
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
with h5py.File(shutil.copy("a.h5", "d.h5"), "a") as f: link(f, "hits", "e.h5")
)");
  shell("twintrack export d.h5 --tracks d.csv");
  check_contains(shell("twintrack diff a.h5 b.h5", 1), "0 with other hits, 1 refitted");
  check_contains(shell("twintrack export c.h5 --tracks t.csv", 2), "/tpc_tracks must have a row for each track");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
