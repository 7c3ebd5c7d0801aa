#include "io/tracks/checkpoint.hpp"

#include <filesystem>

#include "io/base/pending_file.hpp"

namespace twintrack::io {

std::string RunIdentity::difference(const RunIdentity& other) const {
  if (input_checksum != other.input_checksum) return "other events";
  if (detector != other.detector) return "another detector";
  if (method != other.method) return "another method";
  if (stages != other.stages) return "another choice of --dump-stages or --checksum-stages";
  return settings != other.settings ? "other settings" : "";
}

std::string checkpoint_path(const std::string& output) {
  std::error_code ignored;
  return (std::filesystem::is_symlink(output, ignored) ? real_path(output) : output) + ".checkpoint";
}

Checkpoint::Checkpoint(const std::string& output) : file_(checkpoint_path(output), "twintrack-checkpoint 1\n") {
  if (obstacle().empty() && file_.read(record_)) earlier_run_ = unpack<RunIdentity>(record_);
  worth_keeping_ = earlier_run_.has_value();
}

Checkpoint::~Checkpoint() {
  if (obstacle().empty() && !worth_keeping_) file_.remove();
}

void Checkpoint::replay(const Reader& reader) {
  BatchLabel label;
  Results results;
  while (file_.read(record_)) {
    Unpacker{record_}(label, results);
    reader(label, results);
  }
}

void Checkpoint::start(const RunIdentity& run) {
  worth_keeping_ = false;
  file_.rewind();
  file_.append(pack(run));
}

void Checkpoint::add(const BatchLabel& label, const Results& results) {
  record_.clear();
  Packer{record_}(label, results);
  file_.append(record_);
  worth_keeping_ = true;
}

}  // namespace twintrack::io
