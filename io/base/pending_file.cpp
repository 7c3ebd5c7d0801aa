#include "io/base/pending_file.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "io/base/messages.hpp"
#include "io/base/random_file.hpp"

namespace twintrack::io {
namespace {

/// The temporary paths of the pending files. The list is lock-free, as a signal handler reads it.
std::array<std::atomic<const char*>, 64> pending_paths{};

void remove_pending_and_die(int signal_number) {
  remove_pending_files();
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

[[noreturn]] void refuse_write(const std::string& path) { refuse("{}: cannot write: {}", path, std::strerror(errno)); }

/// Whether a path must be written directly, because renaming a file over a pipe or a device would destroy it.
bool is_pipe_or_device(const std::string& path) {
  std::error_code error;
  return path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || std::filesystem::is_other(path, error);
}

/// Gives `path` the owner, group and mode of `earlier`. Failures are ignored: only root may give a file away, and some
/// file systems have no modes.
void inherit_access(const std::string& earlier, const std::string& path) {
  struct stat status{};
  if (stat(earlier.c_str(), &status) != 0) return;
  for (const uid_t owner : {status.st_uid, geteuid()}) {
    if (chown(path.c_str(), owner, status.st_gid) == 0) break;
  }
  chmod(path.c_str(), status.st_mode & 0777);
}

bool is_same_file(const std::string& a, const std::string& b) {
  std::error_code error;
  return !b.empty() && (real_path(a) == real_path(b) || std::filesystem::equivalent(a, b, error));
}

}  // namespace

std::string node_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const auto real = std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return error ? path : real.string();
}

PendingFile::PendingFile(std::string path) : path_(std::move(path)), target_(real_path(path_)) {
  std::error_code error;
  if (path_.empty()) refuse("the name of an output file is empty");
  if (is_pipe_or_device(path_) || std::filesystem::is_directory(path_, error)) {
    refuse("{}: cannot write: not a regular file", path_);
  }
  // Whoever may not read the earlier file may not read this one either, while it is written.
  struct stat earlier{};
  const mode_t mode = stat(target_.c_str(), &earlier) == 0 ? (earlier.st_mode & 0666) | 0600 : 0666;
  const std::string node = node_name();
  for (int attempt = 0;; ++attempt) {
    temporary_path_ = fmt::format("{}.{}-{}@{}.partial", target_, getpid(), attempt, node.substr(0, node.find('.')));
    const int descriptor = open(temporary_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL, mode);
    if (descriptor >= 0) {
      close(descriptor);
      break;
    }
    if (errno != EEXIST) refuse_write(path_);
  }
  for (; slot_ < pending_paths.size(); ++slot_) {
    const char* free = nullptr;
    if (pending_paths[slot_].compare_exchange_strong(free, temporary_path_.c_str())) break;
  }
}

PendingFile::~PendingFile() {
  unlink(temporary_path_.c_str());
  if (slot_ < pending_paths.size()) pending_paths[slot_] = nullptr;
}

void PendingFile::note_written(std::size_t bytes) {
  constexpr std::size_t kWorthSending = 1U << 26U;
  unsent_bytes_ += bytes;
  if (unsent_bytes_ < kWorthSending) return;
  if (sending_.valid() && sending_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  unsent_bytes_ = 0;
  // This only starts the writing, and leaves any error for the fsync in `commit` to find.
  sending_ = std::async(std::launch::async, [path = temporary_path_] {
    const int descriptor = open(path.c_str(), O_RDONLY);
    if (descriptor < 0) return;
    sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    close(descriptor);
  });
}

void PendingFile::commit_from(const std::string& written) const {
  // The data must reach the disk before the name does, or a power cut could leave a hollow file that looks whole.
  RandomFile(written, path_).sync();
  inherit_access(target_, written);
  if (std::rename(written.c_str(), target_.c_str()) != 0) refuse_write(path_);
  // The name, too, must be on the disk before the command reports success.
  const int folder = open(std::filesystem::path(target_).parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder >= 0) RandomFile(folder, path_).sync();
}

std::string PendingFile::claim() {
  // The lock comes first, so that of two processes which start together at least one sees the other.
  claim_ = std::make_unique<RandomFile>(temporary_path_, path_);
  flock(claim_->descriptor(), LOCK_EX);
  const std::string prefix = target_ + ".";
  std::error_code error;
  for (std::filesystem::directory_iterator entry(std::filesystem::path(target_).parent_path(), error), end;
       !error && entry != end; entry.increment(error)) {
    std::string path = entry->path().string();
    if (path == temporary_path_ || !path.starts_with(prefix) ||
        fnmatch("+([0-9])-+([0-9])@*([!.]).partial", path.c_str() + prefix.size(), FNM_EXTMATCH) != 0)
      continue;
    const RandomFile other(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), path);
    if (other.descriptor() < 0) continue;
    if (flock(other.descriptor(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK) return path;
    unlink(path.c_str());
  }
  return "";
}

bool PendingFile::has_lost_claim() const { return access(temporary_path_.c_str(), F_OK) != 0 && errno == ENOENT; }

TextOutput::TextOutput(std::string path) : path_(std::move(path)) {
  for (const char* ending : {".bz2", ".lz4", ".xz", ".zip", ".zst"}) {
    if (path_.ends_with(ending)) refuse("{}: cannot write {}; end the name in .gz for a packed file", path_, ending);
  }
  if (!is_pipe_or_device(path_)) pending_.emplace(path_);
  const char* const mode = path_.ends_with(".gz") ? "a1" : "aT";  // the fastest compression, or none
  if (path_ == "/dev/stdout" || path_ == "/dev/stderr") {
    // Opened anew, a redirected stream would get an offset of its own, and other output would overwrite this.
    std::fflush(stdout);
    stream_ = gzdopen(dup(path_ == "/dev/stdout" ? STDOUT_FILENO : STDERR_FILENO), "wT");
  } else {
    stream_ = gzopen((pending_ ? pending_->temporary_path() : path_).c_str(), mode);
  }
  if (stream_ == nullptr) refuse_write(path_);
}

TextOutput::~TextOutput() {
  if (stream_ != nullptr) gzclose(stream_);
}

void TextOutput::write(std::string_view text) {
  if (gzfwrite(text.data(), 1, text.size(), stream_) != text.size()) refuse_write(path_);
}

void TextOutput::commit() {
  if (gzclose(std::exchange(stream_, nullptr)) != Z_OK) refuse_write(path_);
  if (pending_) pending_->commit();
}

void remove_pending_files() {
  for (const auto& slot : pending_paths) {
    if (const char* path = slot.load()) unlink(path);
  }
}

void remove_pending_files_on_signals() {
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGALRM, SIGXCPU, SIGUSR1, SIGUSR2}) {
    // A signal that the caller ignores, as nohup does, stays ignored.
    if (std::signal(signal_number, remove_pending_and_die) == SIG_IGN) std::signal(signal_number, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit then fails the write, as a full disk does
}

void check_outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].empty() || is_pipe_or_device(outputs[i])) continue;
    for (const std::string& input : inputs) {
      if (is_same_file(outputs[i], input)) refuse("{}: this output is also an input; choose another name", outputs[i]);
    }
    for (std::size_t j = 0; j < i; ++j) {
      if (is_same_file(outputs[i], outputs[j])) refuse("{}: named for two outputs", outputs[i]);
    }
  }
}

}  // namespace twintrack::io
