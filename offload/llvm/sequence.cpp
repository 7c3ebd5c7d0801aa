#include "offload/llvm/sequence.hpp"

#include <omp.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "offload/llvm/team_copy.hpp"
#include "shared/core/errors.hpp"

namespace twintrack::offload {
namespace {

using Head = Sequence::Head;
constexpr Index kHeadWords = sizeof(Head) / sizeof(std::uint64_t);
/// The most words of one launch, which each team keeps in its shared memory.
constexpr Index kMostWords = 2048;
/// Steps take a whole number of pieces, in which they are copied.
using Piece = TeamCopy::Piece;
constexpr Index kPieceWords = sizeof(Piece) / sizeof(std::uint64_t);

/// The body of a sequence's launch.
struct Steps {
  const std::uint64_t* listed;  ///< the steps in the host's memory
  std::uint64_t* mirror;        ///< room for them on the device
  Index words;
  Sequence::Tickets* tickets;
  Index parts, taken_before, done_before;

  [[gnu::always_inline]] void operator()(Seat /*seat*/) const {
#ifdef __NVPTX__
    // The first ticket is for fetching the steps, so that they cross the bus only once.
    alignas(Piece) TWINTRACK_TEAM_SHARED std::uint64_t shared[kMostWords];
    Index ticket = draw();
    if (ticket == 0) {
      copy_steps(mirror, listed);
      report_done();
      ticket = draw();
    }
    if (ticket > parts) return;
    wait_for(0);
    copy_steps((std::uint64_t*)shared, mirror);
    team::barrier();
    const auto* step = (const std::uint64_t*)shared;
    for (Index first = 1; ticket <= parts; ticket = draw()) {
      Head head{};
      for (;; first += head.teams, step += head.words) {
        head = *reinterpret_cast<const Head*>(step);
        if (ticket < first + head.teams) break;
      }
      const Step run = *head.address;
      wait_for(head.after);
      run(step + kHeadWords, ticket - first, head.teams);
      report_done();
    }
#elif !defined(TWINTRACK_GPU_IMAGE)
    Head head{};
    for (Index word = 0; word < words; word += head.words) {
      std::memcpy(&head, listed + word, sizeof(head));
      for (Index team = 0; team < head.teams; ++team) (*head.address)(listed + word + kHeadWords, team, head.teams);
    }
#endif
  }

#ifdef __NVPTX__
  /// Also drops what this multiprocessor has cached.
  static void order_accesses() { __asm__ volatile("fence.acq_rel.gpu;" ::: "memory"); }

  Index draw() const {
    TWINTRACK_TEAM_SHARED Index drawn;
    if (team::thread() == 0) drawn = __atomic_fetch_add(&tickets->taken, 1, __ATOMIC_RELAXED) - taken_before;
    team::barrier();
    return drawn;
  }

  /// Waits until the steps have been fetched, and this many of their parts are done.
  void wait_for(Index earlier) const {
    if (team::thread() == 0) {
      while (__atomic_load_n(&tickets->done, __ATOMIC_RELAXED) - done_before <= earlier) continue;
      order_accesses();
    }
    team::barrier();
  }

  void report_done() const {
    team::barrier();
    if (team::thread() != 0) return;
    order_accesses();
    __atomic_fetch_add(&tickets->done, 1, __ATOMIC_RELAXED);
  }

  /// All loads come before the stores, so that their latencies overlap.
  [[gnu::always_inline]] void copy_steps(std::uint64_t* to, const std::uint64_t* from) const {
    constexpr Index kPerThread = kMostWords / kPieceWords / kSequenceThreads;
    const auto word_of = [](Index k) { return (k * kSequenceThreads + team::thread()) * kPieceWords; };
    Piece pieces[kPerThread]{};
#pragma unroll
    for (Index k = 0; k < kPerThread; ++k) {
      if (word_of(k) < words) pieces[k] = *reinterpret_cast<const Piece*>(from + word_of(k));
    }
#pragma unroll
    for (Index k = 0; k < kPerThread; ++k) {
      if (word_of(k) < words) *reinterpret_cast<Piece*>(to + word_of(k)) = pieces[k];
    }
  }
#endif
};

}  // namespace

Sequence::Sequence(Chain& chain, int device, bool is_gpu)
    : chain_(chain),
      device_(device),
      is_gpu_(is_gpu),
      memory_(device),
      on_device_(reinterpret_cast<OnDevice*>(memory_.acquire(sizeof(OnDevice)))),
      staging_(device),
      list_(reinterpret_cast<std::uint64_t*>(on_device_ != nullptr ? staging_.acquire(kListWords * sizeof(*list_))
                                                                   : nullptr)) {
  if (list_ == nullptr) {
    memory_.release(reinterpret_cast<std::byte*>(on_device_), sizeof(OnDevice));
    throw OutOfMemory(sizeof(OnDevice) + kListWords * sizeof(*list_));
  }
  mirror_ = reinterpret_cast<std::uint64_t*>(staging_.device_address(reinterpret_cast<std::byte*>(list_)));
  if (is_gpu) omp_target_memcpy(on_device_, &tickets_, sizeof(Tickets), 0, 0, device, omp_get_initial_device());
}

Sequence::~Sequence() {
  staging_.release(reinterpret_cast<std::byte*>(list_), kListWords * sizeof(*list_));
  memory_.release(reinterpret_cast<std::byte*>(on_device_), sizeof(OnDevice));
}

void Sequence::append(const Step* address, Index teams, Role role, const void* body, std::size_t bytes) {
  const auto words = static_cast<std::uint16_t>(kHeadWords + (bytes + sizeof(Piece) - 1) / sizeof(Piece) * kPieceWords);
  if (pending_.size() + words > kMostWords) flush();
  if (pending_.empty() && (chain_.is_idle() || pending_.last + kMostWords > kListWords)) {
    chain_.wait();
    pending_ = {0, 0};
  }
  if (std::exchange(last_role_, role) != Role::kDownload && role != Role::kUpload) last_after_ = parts_;
  const Head head{address, last_after_, static_cast<std::uint16_t>(teams), words};
  std::memcpy(list_ + pending_.last, &head, sizeof(head));
  std::memcpy(list_ + pending_.last + kHeadWords, body, bytes);
  pending_.last += words;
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
  if (pending_.empty()) return;
  const Steps steps{list_ + pending_.first, mirror_,      pending_.size(), &on_device_->tickets, parts_,
                    tickets_.taken,         tickets_.done};
  if (is_gpu_) {
    // One more part fetches the steps, and each team ends on drawing a ticket beyond the last.
    const Index teams = std::min(widest_, kSequenceTeams);
    Launch::on_gpu(chain_, device_, teams, kSequenceThreads, steps);
    tickets_.taken += parts_ + 1 + teams;
    tickets_.done += parts_ + 1;
  } else {
    Launch::on_host_device(chain_, device_, 1, steps);
  }
  ++totals_.launches;
  pending_.first = pending_.last;
  parts_ = widest_ = last_after_ = 0;
}

}  // namespace twintrack::offload
