// Tracks every event of a batch that can be tracked, and says why the others cannot.
#pragma once

#include "runtime/scheduling/tracked.hpp"

namespace twintrack {

/// A stream, as one of several that share a device's memory.
class SharedStream {
 public:
  enum class Share {
    kUsual,
    kAlone,     ///< no other stream runs or holds memory, so that whether a batch fits does not depend on them
    kUnlimited  ///< alone, and allowed to exceed the memory limit
  };

  virtual ~SharedStream() = default;
  /// Runs Stream::process with the given share of the device's memory.
  virtual void process(const BatchView& batch, Output& output, Share share) = 0;
  virtual const Stream& stream() const = 0;
};

/// Tracks a batch. If it fails, it is divided until the events that cause the failure are isolated, and omitted.
TrackedBatch track_or_salvage(SharedStream& stream, const Job& job, const BatchView& batch, OutputChoice choice);

}  // namespace twintrack
