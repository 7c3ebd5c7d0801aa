// Keeps a run's finished batches beside its output, so that a later run can go on from them. An HDF5 file that was
// never closed cannot serve for that. docs/clusters.md gives the layout.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "io/base/record_file.hpp"
#include "io/tracks/batch_label.hpp"

namespace twintrack::io {

/// All that decides a run's bits.
struct RunIdentity {
  std::string algorithms;  ///< changes with any release that changes a result
  std::string input_checksum;
  std::string detector;
  std::string method;
  std::string settings;
  std::string stages;  ///< what is stored of each stage

  /// What differs in `other`, apart from the algorithms, such as "other settings"; empty if nothing does.
  std::string difference(const RunIdentity& other) const;
};

template <>
struct Members<RunIdentity> {
  static void list(auto& archive, auto& run) {
    archive(run.algorithms, run.input_checksum, run.detector, run.method, run.settings, run.stages);
  }
};

/// Beside the output, or beside the file that it links to.
std::string checkpoint_path(const std::string& output);

/// Call `replay` or `start`, and then `add`. The file stays unless it is new and holds no batch, or after `discard`.
class Checkpoint {
 public:
  using Reader = std::function<void(const BatchLabel&, const Results&)>;

  explicit Checkpoint(const std::string& output);
  ~Checkpoint();
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;

  const std::string& path() const { return file_.path(); }
  /// If this is not empty, nothing else may be called.
  const std::string& obstacle() const { return file_.obstacle(); }

  /// The run whose checkpoint was found, if any.
  const std::optional<RunIdentity>& earlier_run() const { return earlier_run_; }
  /// Hands over the earlier run's batches, and goes on after them.
  void replay(const Reader& reader);
  /// Forgets any earlier run.
  void start(const RunIdentity& run);
  void add(const BatchLabel& label, const Results& results);
  /// Lets the file go with this object.
  void discard() { worth_keeping_ = false; }

 private:
  RecordFile file_;
  Bytes record_;
  std::optional<RunIdentity> earlier_run_;
  bool worth_keeping_ = false;
};

}  // namespace twintrack::io
