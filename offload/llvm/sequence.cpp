#include "offload/llvm/sequence.hpp"

#include <omp.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "shared/core/errors.hpp"

namespace twintrack::offload {
namespace {

using Head = Sequence::Head;
constexpr Index kHeadWords = sizeof(Head) / sizeof(std::uint64_t);
/// The steps are passed as the launch's arguments, which a GPU limits to 4 kB. Each word costs the host time even if it
/// is unused, so launches come in two sizes.
constexpr std::size_t kFewWords = 112, kMostWords = 448;

#ifdef __NVPTX__
inline void order_accesses() { __asm__ volatile("fence.acq_rel.gpu;" ::: "memory"); }

/// Draws tickets and runs their parts until none is left. Every team of the launch calls it.
void take_turns(const std::uint64_t* step, Index parts, Sequence::Tickets* tickets, Index taken_before,
                Index done_before) {
  TWINTRACK_TEAM_SHARED Index drawn;
  const bool leads = team::thread() == 0;
  for (Index earlier = 0;;) {
    if (leads) drawn = __atomic_fetch_add(&tickets->taken, 1, __ATOMIC_RELAXED) - taken_before;
    team::barrier();
    const Index ticket = drawn;
    if (ticket >= parts) return;
    Head head{};
    for (;; earlier += head.teams, step += head.words) {
      head = *reinterpret_cast<const Head*>(step);
      if (ticket < earlier + head.teams) break;
    }
    const Step run = *head.address;
    if (leads) {
      while (__atomic_load_n(&tickets->done, __ATOMIC_RELAXED) - done_before < earlier) continue;
      order_accesses();  // also drops what this multiprocessor has cached
    }
    team::barrier();
    run(step + kHeadWords, ticket - earlier, head.teams);
    team::barrier();
    if (leads) {
      order_accesses();
      __atomic_fetch_add(&tickets->done, 1, __ATOMIC_RELAXED);
    }
  }
}
#endif

template <std::size_t kWords>
struct Steps {
  std::array<std::uint64_t, kWords> words;
  Sequence::Tickets* tickets;
  Index parts, taken_before, done_before;

  [[gnu::always_inline]] void operator()([[maybe_unused]] Seat seat) const {
#ifdef __NVPTX__
    // Kernel arguments cannot be indexed at run time, so each warp copies its share of them to shared memory.
    constexpr std::size_t kPerWarp = kWords / (kSequenceThreads / team::kWarpSize);
    alignas(16) TWINTRACK_TEAM_SHARED std::uint64_t shared[kWords];
#pragma unroll
    for (std::size_t first = 0; first < kWords; first += kPerWarp) {
      if (seat.thread != first / kPerWarp * team::kWarpSize) continue;
#pragma unroll
      for (std::size_t i = first; i < first + kPerWarp; ++i) shared[i] = words[i];
    }
    take_turns((const std::uint64_t*)shared, parts, tickets, taken_before, done_before);
#elif !defined(TWINTRACK_GPU_IMAGE)
    Head head{};
    for (Index done = 0, word = 0; done < parts; done += head.teams, word += head.words) {
      std::memcpy(&head, &words[word], sizeof(head));
      for (Index team = 0; team < head.teams; ++team) (*head.address)(&words[word + kHeadWords], team, head.teams);
    }
#endif
  }
};

}  // namespace

Sequence::Sequence(Chain& chain, int device, bool is_gpu)
    : chain_(chain),
      device_(device),
      is_gpu_(is_gpu),
      memory_(device),
      on_device_(reinterpret_cast<OnDevice*>(memory_.acquire(sizeof(OnDevice)))) {
  if (on_device_ == nullptr) throw OutOfMemory(sizeof(OnDevice));
  if (is_gpu) omp_target_memcpy(on_device_, &tickets_, sizeof(Tickets), 0, 0, device, omp_get_initial_device());
}

Sequence::~Sequence() { memory_.release(reinterpret_cast<std::byte*>(on_device_), sizeof(OnDevice)); }

void Sequence::append(const Step* address, Index teams, const void* body, std::size_t bytes) {
  const Head head{address, teams, static_cast<Index>(kHeadWords + (bytes + 7) / 8)};
  if (words_.size() + head.words > kMostWords) flush();
  const std::size_t first = words_.size();
  words_.resize(first + head.words);
  std::memcpy(&words_[first], &head, sizeof(head));
  std::memcpy(&words_[first + kHeadWords], body, bytes);
  ++totals_.steps;
  parts_ += teams;
  widest_ = std::max(widest_, teams);
}

Step* Sequence::new_address(std::string_view signature) {
  if (addresses_.size() == kMostKernels) throw std::logic_error("a stream has met too many kernels");
  const auto [entry, is_new] = addresses_.try_emplace(&signature.front(), on_device_->addresses + addresses_.size());
  return is_new ? entry->second : nullptr;
}

void Sequence::flush() {
  if (words_.empty()) return;
  words_.size() <= kFewWords ? launch<kFewWords>() : launch<kMostWords>();
  ++totals_.launches;
  words_.clear();
  parts_ = widest_ = 0;
}

template <std::size_t kWords>
void Sequence::launch() {
  Steps<kWords> steps{{}, &on_device_->tickets, parts_, tickets_.taken, tickets_.done};
  std::ranges::copy(words_, steps.words.begin());
  if (!is_gpu_) return Launch::on_host_device(chain_, device_, 1, steps);
  // A multiprocessor has the registers for two teams. Each team ends on drawing a ticket beyond the last.
  const Index teams = std::min(widest_, 2 * kMultiprocessors);
  Launch::on_gpu(chain_, device_, teams, kSequenceThreads, steps);
  tickets_.taken += parts_ + teams;
  tickets_.done += parts_;
}

}  // namespace twintrack::offload
