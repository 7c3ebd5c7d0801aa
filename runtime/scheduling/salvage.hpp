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
    kUnlimited  ///< alone, and beyond the memory limit
  };

  virtual ~SharedStream() = default;
  /// As Stream::process.
  virtual void process(const BatchView& batch, Output& output, Share share) = 0;
  virtual const Stream& stream() const = 0;
};

/// A batch that fails is divided until the events to blame are left over.
TrackedBatch track_or_salvage(SharedStream& stream, const Job& job, const BatchView& batch, OutputChoice choice);

}  // namespace twintrack
