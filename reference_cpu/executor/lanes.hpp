// The host's side of several streams: a loop for each, which runs beside the others.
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
  /// For a lane's own body. Returns once `wake` has been called since its last pause, or earlier.
  virtual void pause(std::size_t lane) = 0;
  /// For any thread.
  virtual void wake(std::size_t lane) = 0;
};

/// Each lane is a thread, for streams that do their work themselves.
std::unique_ptr<Lanes> open_thread_lanes(std::size_t count);

}  // namespace twintrack
