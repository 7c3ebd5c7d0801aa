#include "validation/simulation/hepmc_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "io/base/messages.hpp"

namespace twintrack::simulation {
namespace {

constexpr std::string_view kHeader = "HepMC::";

template <class Number>
bool parse_whole(std::string_view text, Number& value) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

HepmcText::HepmcText(const std::string& path) : lines_(path) {
  if (!read_line() || !fields_[0].starts_with(kHeader)) {
    io::refuse("{}: not a HepMC text file, which starts with 'HepMC::'; convert a ROOT, LHE or HEPEVT file first",
               path);
  }
  lines_.put_back();
  seek_event();
  if (at_end_) io::refuse("{}: has no events", path);
}

bool HepmcText::read_line() {
  constexpr std::string_view kBlanks = " \t";
  fields_.clear();
  while (fields_.empty()) {
    const std::optional<std::string_view> line = lines_.next();
    if (!line) return false;
    for (std::size_t start = line->find_first_not_of(kBlanks); start != std::string_view::npos;) {
      const std::size_t end = line->find_first_of(kBlanks, start);
      fields_.push_back(line->substr(start, end - start));
      start = line->find_first_not_of(kBlanks, end);
    }
  }
  return true;
}

void HepmcText::seek_event() {
  while (read_line()) {
    const std::string_view key = fields_[0];
    if (key == "HepMC::Asciiv3-START_EVENT_LISTING") {
      version_ = 3;
    } else if (key == "HepMC::IO_GenEvent-START_EVENT_LISTING") {
      version_ = 2;
    } else if (key.starts_with(kHeader) && key.ends_with("-END_EVENT_LISTING")) {
      version_.reset();
    } else if (key.starts_with(kHeader)) {
      if (key != "HepMC::Version") refuse(fmt::format("{} is neither Asciiv3 nor IO_GenEvent", io::quote(key)));
    } else if (!version_) {
      refuse("this line lies outside the listing of events");
    } else if (key == "E") {
      lines_.put_back();
      return;
    } else if (key != "W" && key != "N" && key != "T" && key != "A") {
      refuse(fmt::format("expected an event, and found {}", io::quote(key)));
    }
  }
  at_end_ = true;
  if (version_)
    io::note(fmt::format("{}: the listing of events has no end, so the file may be cut short", lines_.path()));
}

HepmcRecord HepmcText::next() {
  read_line();
  HepmcRecord record{{}, fmt::format("{}:{}", lines_.path(), lines_.line_number()), version_ == 2};
  add_event_line(record);
  while (read_line()) {
    const std::string_view key = fields_[0];
    if (key == "E" || key.starts_with(kHeader)) {
      lines_.put_back();
      break;
    }
    if (key == "V") {
      add_vertex_line(record);
    } else if (key == "P") {
      add_particle_line(record);
    } else if (key == "U") {
      set_units(record);
    } else if (key.size() != 1 || std::string_view("AWNCHFT").find(key) == std::string_view::npos) {
      refuse(fmt::format("no line of HepMC starts with {}", io::quote(key)));
    }
  }
  if (seen_.particles < announced_.particles || (!record.is_version_2 && seen_.particles > announced_.particles)) {
    io::refuse("{}: the event announces {} particles and has {}; the file is cut short or damaged", record.place,
               announced_.particles, seen_.particles);
  }
  // Version 3 leaves out the lines of most vertices.
  if (record.is_version_2 && seen_.vertices != announced_.vertices) {
    io::refuse("{}: the event announces {} vertices and has {}; the file is cut short or damaged", record.place,
               announced_.vertices, seen_.vertices);
  }
  if (!record.is_version_2) {
    record.text.insert(0, fmt::format("E 0 {} {}", announced_.vertices, announced_.particles + placeholders_));
    for (std::int64_t i = 1; i <= placeholders_; ++i)
      record.text += fmt::format("P {} 0 {} 0 0 0 0 0 0\n", announced_.particles + i, kPlaceholder);
  }
  record.text += record.is_version_2 ? "HepMC::IO_GenEvent-END_EVENT_LISTING\n" : "HepMC::Asciiv3-END_EVENT_LISTING\n";
  seek_event();
  return record;
}

void HepmcText::add_event_line(HepmcRecord& record) {
  seen_ = {};
  placeholders_ = 0;
  if (record.is_version_2) {
    copy_fields("r......i..", record, " 0 0");  // no random states and no weights
    announced_ = {integer(fields_[8]), 0};
  } else {
    copy_with_position("rii", record);
    announced_ = {integer(fields_[2]), integer(fields_[3])};
    record.text.erase(0,
                      record.text.find_first_of("@\n") - (fields_.size() > 4 ? 1 : 0));  // the counts are written last
  }
  if (announced_.vertices < 0 || announced_.particles < 0) refuse("the event has a negative count");
}

void HepmcText::add_vertex_line(HepmcRecord& record) {
  ++seen_.vertices;
  if (record.is_version_2) {
    copy_fields("iirrrrii", record, " 0");  // no weights
    announced_.particles += std::int64_t{integer(fields_[7])} + integer(fields_[8]);
    record.text += fmt::format("P 0 {} 0 0 0 0 0 0 0 0 {} 0\n", kPlaceholder, fields_[1]);
    return;
  }
  copy_with_position("ii.", record);
  if (const std::int32_t id = integer(fields_[1]); id >= 0 || id < -announced_.vertices)
    refuse(fmt::format("an event with {} vertices has no vertex {}", announced_.vertices, id));
  const std::string_view list = fields_[3];
  if (!list.starts_with('[') || !list.ends_with(']')) refuse("a vertex needs its incoming particles, as in [1,2]");
  if (list == "[]") record.text.insert(record.text.rfind(']'), std::to_string(announced_.particles + ++placeholders_));
  for (const std::string& entry : io::split_list(std::string(list.substr(1, list.size() - 2)))) {
    if (const std::int32_t id = integer(entry); id < 1 || id > announced_.particles)
      refuse(fmt::format("an event with {} particles has no particle {}", announced_.particles, id));
  }
}

void HepmcText::add_particle_line(HepmcRecord& record) {
  ++seen_.particles;
  if (record.is_version_2) {
    if (seen_.vertices == 0) refuse("a particle comes before the first vertex");
    copy_fields("iirrrrri..i", record, " 0");  // no colour flow
  } else {
    if (fields_.size() > 10) refuse("a particle has 9 values, and this line has more");
    copy_fields("iiirrrrri", record);
    if (integer(fields_[1]) != seen_.particles) refuse(fmt::format("expected particle {}", seen_.particles));
    if (const std::int32_t parent = integer(fields_[2]); parent >= seen_.particles || parent < -announced_.vertices)
      refuse(fmt::format("the parent {} is neither a vertex nor an earlier particle", parent));
  }
  if (integer(fields_[record.is_version_2 ? 8 : 9]) == 1) ++record.final_particles;
}

void HepmcText::set_units(HepmcRecord& record) const {
  if (fields_.size() != 3 || (fields_[1] != "GEV" && fields_[1] != "MEV") || (fields_[2] != "MM" && fields_[2] != "CM"))
    refuse("the units must be GEV or MEV, and then MM or CM");
  record.gev_per_unit = fields_[1] == "GEV" ? 1 : 1e-3;
  record.mm_per_unit = fields_[2] == "MM" ? 1 : 10;
}

void HepmcText::copy_fields(std::string_view kinds, HepmcRecord& record, std::string_view tail) const {
  if (fields_.size() <= kinds.size())
    refuse(fmt::format("the line has {} and needs {}", io::counted(fields_.size() - 1, "value"), kinds.size()));
  record.text += fields_[0];
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    const std::string_view field = fields_[i + 1];
    double value = 0;
    if (kinds[i] == 'i') integer(field);
    if (kinds[i] == 'r' && !(parse_whole(field, value) && std::isfinite(value)))
      refuse(fmt::format("{} is not a finite number", io::quote(field)));
    record.text.append(" ").append(field);
  }
  record.text.append(tail).append("\n");
}

void HepmcText::copy_with_position(std::string_view kinds, HepmcRecord& record) const {
  const std::size_t at = kinds.size() + 1;
  if (fields_.size() <= at) return copy_fields(kinds, record);
  if (fields_[at] != "@" || fields_.size() != at + 5) refuse("the line may only end in a position, as in '@ x y z t'");
  copy_fields(std::string(kinds).append(".rrrr"), record);
}

std::int32_t HepmcText::integer(std::string_view text) const {
  std::int32_t value = 0;
  if (!parse_whole(text, value)) refuse(fmt::format("{} is not an integer of 32 bits", io::quote(text)));
  return value;
}

void HepmcText::refuse(std::string_view cause) const {
  io::refuse("{}:{}: {}", lines_.path(), lines_.line_number(), cause);
}

}  // namespace twintrack::simulation
