#include "reference_cpu/executor/arena.hpp"

#include <algorithm>
#include <utility>

#include "shared/core/errors.hpp"

namespace twintrack {

std::size_t Arena::padded_size(std::size_t bytes) {
  return std::max<std::size_t>((bytes + kBufferAlignment - 1) / kBufferAlignment, 1) * kBufferAlignment;
}

std::byte* Arena::allocate(std::size_t bytes) {
  const std::size_t size = padded_size(bytes);
  std::byte* buffer = nullptr;
  if (size <= main_.size() - top_) {
    buffer = main_.data() + top_;
    source_.on_return(buffer, main_.size() - top_);
    top_ += size;
  } else {
    const std::span<std::byte> block = try_acquire(size);
    if (block.empty()) throw OutOfMemory(budget_.held() + size);
    spills_.push_back(block);
    spilled_bytes_ += size;
    buffer = block.data();
  }
  peak_ = std::max(peak_, used());
  source_.on_lend(buffer, bytes);
  return buffer;
}

std::span<std::byte> Arena::free_space() {
  const std::span<std::byte> rest = main_.subspan(top_);
  source_.on_lend(rest.data(), rest.size());
  return rest;
}

void Arena::rewind(Mark mark) {
  for (; spills_.size() > mark.spills; spills_.pop_back()) {
    spilled_bytes_ -= spills_.back().size();
    give_back(spills_.back());
  }
  source_.on_return(main_.data() + mark.top, top_ - mark.top);
  top_ = mark.top;
}

void Arena::reset() {
  rewind({0, 0});
  if (peak_ <= main_.size()) return;
  const std::size_t peak = peak_;
  release();
  // The margin absorbs the usual differences between batches.
  main_ = try_acquire(padded_size(peak + peak / 4));
  if (main_.empty()) main_ = try_acquire(peak);
}

void Arena::release() {
  rewind({0, 0});
  if (!main_.empty()) give_back(std::exchange(main_, {}));
  peak_ = 0;
}

std::span<std::byte> Arena::try_acquire(std::size_t bytes) {
  if (!budget_.try_take(bytes)) return {};
  std::byte* const block = source_.acquire(bytes);
  if (block == nullptr) {
    budget_.give_back(bytes);
    return {};
  }

  source_.on_return(block, bytes);
  return {block, bytes};
}

void Arena::give_back(std::span<std::byte> block) {
  source_.release(block.data(), block.size());
  budget_.give_back(block.size());
}

}  // namespace twintrack
