#include "io/tracks/checkpoint.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "io/base/pending_file.hpp"
#include "io/hdf5/chunk_index.hpp"

namespace twintrack::io {
namespace {

// Version 1 starts with its signature. Version 2 has it after the place of HDF5's superblock.
constexpr std::string_view kSignatureV1 = "twintrack-checkpoint 1\n", kSignature = "twintrack-checkpoint 2\n";
constexpr std::uint64_t kHeadAddress = hdf5::kFrontBytes + kSignature.size();

std::string text_at(const RandomFile& file, std::uint64_t offset, std::size_t size) {
  std::string text(size, '\0');
  file.read(offset, std::as_writable_bytes(std::span(text)));
  return text;
}

std::string find_obstacle(const RandomFile& file) {
  struct stat status{};
  if (file.descriptor() < 0 && errno == ELOOP) return "it is a symbolic link, and would become the output";
  if (file.descriptor() < 0 || fstat(file.descriptor(), &status) != 0) return std::strerror(errno);
  if (!S_ISREG(status.st_mode)) return "it is not a regular file";
  // Some cluster file systems have no locks, which is no reason to stop.
  if (flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return kCheckpointInUse;
  const std::string start = text_at(file, 0, kHeadAddress);
  // After a power cut, a file may have its size but only zeros.
  const bool ours = start.starts_with(kSignatureV1) || start.ends_with(kSignature) ||
                    start.find_first_not_of('\0') == std::string::npos;
  return ours ? "" : "it is another kind of file, or from a newer twintrack";
}

}  // namespace

std::string RunIdentity::difference(const RunIdentity& other) const {
  if (detector != other.detector) return "another detector";
  if (method != other.method) return "another method";
  if (stages != other.stages) return "another choice of --dump-stages or --checksum-stages";
  if (lean != other.lean) return "another choice of --lean";
  return settings != other.settings ? "other settings" : "";
}

RunIdentity RunIdentity::shortened() const {
  const auto hash = [](const std::string& text) { return std::to_string(XXH3_64bits(text.data(), text.size())); };
  return {hash(algorithms), hash(detector), method, hash(settings), stages, lean};
}

std::optional<CheckpointHead> CheckpointHead::read(const RandomFile& file) {
  const std::optional<Bytes> record = file.read_record(kHeadAddress);
  if (!record || text_at(file, hdf5::kFrontBytes, kSignature.size()) != kSignature) return std::nullopt;
  return unpack<CheckpointHead>(*record);
}

void CheckpointHead::write(const RandomFile& file) const {
  file.resize(0);
  file.write(hdf5::kFrontBytes, std::as_bytes(std::span(kSignature)));
  file.write_record(kHeadAddress, pack(*this));
}

void CheckpointHead::erase(const RandomFile& file) { file.write(hdf5::kFrontBytes, Bytes(kSignature.size())); }

TracksLayout CheckpointHead::layout() const {
  return {schema, kHeadAddress + RandomFile::kRecordHeadBytes + pack(*this).size()};
}

std::string checkpoint_path(const std::string& output) {
  std::error_code ignored;
  return (std::filesystem::is_symlink(output, ignored) ? real_path(output) : output) + ".checkpoint";
}

std::unique_ptr<RandomFile> open_checkpoint(const std::string& path, std::string& obstacle) {
  auto file = std::make_unique<RandomFile>(
      open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW, 0666), path);
  obstacle = find_obstacle(*file);
  return obstacle.empty() ? std::move(file) : nullptr;
}

std::optional<CheckpointV1> CheckpointV1::read(const RandomFile& file) {
  CheckpointV1 old(file);
  old.position_ = kSignatureV1.size();
  const auto record = text_at(file, 0, kSignatureV1.size()) == kSignatureV1 ? old.next_record() : std::nullopt;
  if (!record) return std::nullopt;
  RunIdentity run;
  Unpacker{*record}(run.algorithms, old.input_checksum, run.detector, run.method, run.settings, run.stages);
  old.run = run.shortened();
  return old;
}

std::optional<Bytes> CheckpointV1::next_record() {
  std::optional<Bytes> record = file_->read_record(position_);
  if (record) position_ += RandomFile::kRecordHeadBytes + record->size();
  return record;
}

bool CheckpointV1::next(TracksPart& part, std::string& omission) {
  const std::optional<Bytes> record = next_record();
  if (record) Unpacker{*record}(part.event_ids, part.hit_ids, omission, part.results.tables);
  return record.has_value();
}

}  // namespace twintrack::io
