// The failures that a user can cause. Each kind has one exit status on the command line.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace twintrack {

/// Bad input or usage (exit 2). The message names the file, the place and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The requested device is absent or unusable (exit 3).
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Work that does not fit the memory budget or the device (exit 3).
class OutOfMemory : public std::runtime_error {
 public:
  explicit OutOfMemory(std::size_t needed_bytes)
      : std::runtime_error("out of memory: at least " + std::to_string(needed_bytes) + " bytes are needed"),
        needed_bytes_(needed_bytes) {}

  /// Returns a lower bound on the memory needed, as the work stopped at the first buffer that did not fit.
  std::size_t needed_bytes() const { return needed_bytes_; }

 private:
  std::size_t needed_bytes_;
};

/// An event beyond a method's limit on combinatorial work (exit 3). The message is a clause that names the cause.
class TooMuchWork : public std::runtime_error {
 public:
  TooMuchWork(std::size_t event_in_batch, const std::string& cause)
      : std::runtime_error(cause), event_in_batch_(event_in_batch) {}

  std::size_t event_in_batch() const { return event_in_batch_; }

 private:
  std::size_t event_in_batch_;
};

/// A batch has a hit that the check in shared/event/hit_check.hpp refuses. The host finds out which, and why.
class BadHits : public std::runtime_error {
 public:
  BadHits() : std::runtime_error("a hit has a bad value") {}
};

}  // namespace twintrack
