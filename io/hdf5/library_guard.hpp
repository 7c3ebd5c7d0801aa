// The HDF5 library trusts a file's metadata, so damage can make it crash or loop. A program may have both reported.
#pragma once

#include <string>

namespace twintrack::io::hdf5 {

/// Must end the process. It runs in a signal handler. `subject` names the file, and `fault` says what happened.
using FaultHandler = void (*)(const char* subject, const char* fault);

/// From now on, a crash inside a LibraryCall, or its overrun, calls `handler`. Other crashes go where they went before.
/// This takes over the process's signals, so it is for a program's `main`, before any thread starts.
void guard_library_calls(FaultHandler handler);

/// For other detectors of faults, such as a sanitizer. Returns only if this thread is in no guarded LibraryCall.
void report_crash_in_library_call();

/// Marks a scope in which the library reads from a file. It does nothing without `guard_library_calls`.
class LibraryCall {
 public:
  /// Of the thread's processor time, which a slow disk or a busy machine does not use up. An intact object takes
  /// about 0.1 ms to open, and some loops allocate all the while.
  static constexpr double kMetadataSeconds = 2;

  /// `subject` must outlive this. The end of an inner scope gives the outer one its whole time again.
  explicit LibraryCall(const std::string& subject, double most_seconds = kMetadataSeconds);
  ~LibraryCall();
  LibraryCall(const LibraryCall&) = delete;
  LibraryCall& operator=(const LibraryCall&) = delete;

  const char* subject() const { return subject_; }

 private:
  const char* subject_;
  double most_seconds_;
  const LibraryCall* outer_ = nullptr;
};

}  // namespace twintrack::io::hdf5
