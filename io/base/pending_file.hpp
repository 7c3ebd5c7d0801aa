// Output files that appear whole or not at all.
#pragma once

#include <cstddef>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct gzFile_s;

namespace twintrack::io {

class RandomFile;

std::string node_name();

/// Returns the path as an absolute one, with symbolic links followed.
std::string real_path(const std::string& path);

/// An empty file beside `path`, under a temporary name. It is removed unless `commit` renames it to `path`.
/// It then takes the mode of the file that it replaces, and its owner and group as far as that is allowed.
class PendingFile {
 public:
  explicit PendingFile(std::string path);
  ~PendingFile();
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  const std::string& path() const { return path_; }
  const std::string& temporary_path() const { return temporary_path_; }
  /// Reports bytes that were written. They are synced in the background, so that `commit` need not wait for all.
  void note_written(std::size_t bytes);
  void commit() { commit_from(temporary_path_); }
  /// Renames another file in the same folder to `path`, instead of the temporary one.
  void commit_from(const std::string& written) const;
  /// Locks the temporary file, and removes other processes' temporary files for the same path that nobody has locked.
  /// Returns the name of one that is locked, or else "".
  std::string claim();
  /// Whether the temporary file has gone. Where locks do not reach other nodes, a later process takes this one for dead
  /// and removes it.
  bool has_lost_claim() const;

 private:
  std::string path_;
  std::string target_;  ///< `path_` with symbolic links followed
  std::string temporary_path_;
  std::size_t slot_ = 0;  ///< position in the list of paths that the signal handler reads
  std::size_t unsent_bytes_ = 0;
  std::future<void> sending_;
  std::unique_ptr<RandomFile> claim_;
};

/// Text written through a PendingFile, or straight to a pipe or a device such as /dev/stdout.
/// It is gzipped if the name ends in .gz.
class TextOutput {
 public:
  explicit TextOutput(std::string path);
  ~TextOutput();
  TextOutput(const TextOutput&) = delete;
  TextOutput& operator=(const TextOutput&) = delete;

  void write(std::string_view text);
  void commit();

 private:
  std::string path_;
  std::optional<PendingFile> pending_;
  gzFile_s* stream_ = nullptr;
};

/// Removes every pending file, for a process that is about to end without unwinding. A signal handler may call it.
void remove_pending_files();
/// Makes the signals of a terminal or a batch system remove every pending file before they end the process.
void remove_pending_files_on_signals();

/// Throws InputError if an output is the same file as an input or another output. Empty paths are skipped.
void check_outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs);

}  // namespace twintrack::io
