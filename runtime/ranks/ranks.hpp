// The processes that share one run: a single one, or the ranks of an MPI job.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "io/base/packing.hpp"
#include "offload/backend.hpp"

namespace twintrack {

enum class MpiUse { kWhereSafe, kAlways, kNever };

/// All ranks must call `broadcast`, `exchange`, `meet` and `leave` in the same order.
class Ranks {
 public:
  /// Makes a group of this process alone.
  Ranks() = default;
  /// Joins the launcher's processes into one run if they all name the same output. If each names a different one, each
  /// works alone. The process ends with `failure_status` if MPI has not started within `start_seconds`.
  static Ranks join(const std::string& output, MpiUse use, std::uint64_t start_seconds, int failure_status);

  std::size_t index() const { return index_; }
  std::size_t count() const { return count_; }
  bool is_first() const { return index_ == 0; }
  /// This process's place among all the launcher's processes on its node, even if each works alone.
  offload::NodeSeat seat() const { return seat_; }

  /// Returns every rank's value on every rank.
  template <class T>
  std::vector<T> exchange(const T& value) const {
    std::vector<T> values;
    for (const io::Bytes& bytes : exchange_bytes(io::pack(value))) values.push_back(io::unpack<T>(bytes));
    return values;
  }
  /// Returns the first rank's value on every rank.
  template <class T>
  T broadcast(const T& value) const {
    return io::unpack<T>(exchange_bytes(is_first() ? io::pack(value) : io::Bytes{}).front());
  }
  /// Waits for all ranks.
  void meet() const { exchange('\0'); }

  /// Ends a successful run. Until then, a failure on any rank ends all ranks.
  void leave();

 private:
  std::vector<io::Bytes> exchange_bytes(const io::Bytes& message) const;

  std::size_t index_ = 0;
  std::size_t count_ = 1;
  offload::NodeSeat seat_;
};

/// Returns a text such as " in rank 1 of 4 on node17" between `join` and `leave`, and otherwise an empty one.
const char* rank_in_messages();
/// Between `join` and `leave`, ends the whole job, as the other ranks would wait for ever. Otherwise it returns.
void abort_all_ranks(int status);

}  // namespace twintrack
