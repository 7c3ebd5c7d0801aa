// A fixture that imports files into kTwoLayers, and reads the result back.
#pragma once

#include "io/events/reader.hpp"
#include "io/import/import.hpp"
#include "tests/io/helpers.hpp"

namespace twintrack::test {

inline constexpr const char* kCleanHits = "event,hit_id,x,y,z\n7,2,0,-20.5,3.25\n7,1,10.5,0,-1.5\n";

struct Imported : InScratchFolder {
  /// Returns the bytes of the events file.
  std::string import(const io::ImportOptions& options) {
    notes.clear();
    for (const std::string& line : io::import_csv(description, options, "out.h5").notes) notes.append(line) += '\n';
    io::EventsReader("out.h5").read(events, &truth);
    return read("out.h5");
  }
  std::string import_hits(const std::string& text) { return import({{write("h.csv", text)}}); }
  void check_hits_refused(const std::string& text, const std::string& message) {
    check_refused([&] { import_hits(text); }, message);
    BOOST_TEST(listing() == "h.csv");
  }

  io::Description description = io::parse_description(kTwoLayers, "two.toml");
  Events events;
  Truth truth;
  std::string notes;
};

}  // namespace twintrack::test
