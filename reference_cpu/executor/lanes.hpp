// Lanes are the host's side of the streams: one loop for each stream, which runs concurrently with the others.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace twintrack {

/// Lanes may share one thread, so a lane waits only through `pause` or its stream, and holds no lock meanwhile.
class Lanes {
 public:
  virtual ~Lanes() = default;

  /// Calls `body(lane)`, which must not throw, for every lane, in the background. Call it once.
  virtual void start(std::function<void(std::size_t lane)> body) = 0;
  /// Waits until every body has returned.
  virtual void join() = 0;
  /// Suspends the calling lane until `wake` has been called for it since its last pause. It may also return earlier.
  virtual void pause(std::size_t lane) = 0;
  /// Ends a lane's pause. Any thread may call it.
  virtual void wake(std::size_t lane) = 0;
};

/// Opens lanes that each have a thread, for streams that run their kernels on the calling thread.
std::unique_ptr<Lanes> open_thread_lanes(std::size_t count);

/// Polls until `holds()`, for at most `seconds`. A thread that slept instead would take some 50 us to wake.
void spin_until(double seconds, const std::function<bool()>& holds);

/// How long a thread polls for a single batch on a GPU, which covers one event of most methods [s].
inline constexpr double kLongestSpin = 1e-2;

}  // namespace twintrack
