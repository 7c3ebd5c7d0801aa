// What a pipeline may ask of an executor. reference_cpu/serial_executor.hpp defines what each call means.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "shared/core/lockstep.hpp"
#include "shared/core/views.hpp"

namespace twintrack {

/// These declarations give one example of each kind of kernel, with which the concept below tests an executor.
namespace model_kernel {
struct ForEach {
  void operator()(Index i) const;
};
struct Predicate {
  bool operator()(Index i) const;
};
struct Expand {
  using Item = float;
  template <class Emit>
  void operator()(Index i, Emit& emit) const;
};
}  // namespace model_kernel

template <class T>
concept KernelExecutor = requires(T& ex, Count count, Index* values, const std::uint64_t* keys, std::size_t size) {
  T::Atomics::add(values, 1U);
  T::Atomics::min(values, 1U);
  T::Atomics::max(values, 1U);
  T::Atomics::store(values, 1U);
  (typename T::Lockstep{}).any(true);

  ex.stage(std::string_view{});
  ex.scratch();
  { ex.template allocate<float>(size) } -> std::same_as<float*>;
  { ex.filled(size, 0.0F) } -> std::same_as<float*>;
  { ex.upload(std::span<const float>{}) } -> std::same_as<const float*>;
  { ex.shares_device() } -> std::same_as<bool>;
  { ex.counter() } -> std::same_as<Index*>;
  { ex.read(count) } -> std::same_as<Index>;

  ex.for_each(count, model_kernel::ForEach{});
  { ex.scan(values, count, Index{}) } -> std::same_as<Count>;
  { ex.expand(count, model_kernel::Expand{}) } -> std::same_as<List<float>>;
  { ex.compact(count, model_kernel::Predicate{}) } -> std::same_as<List<Index>>;
  { ex.sort(keys, count, 64U) } -> std::same_as<Sorted<std::uint64_t>>;
  { ex.group(values, count, count) } -> std::same_as<Groups>;
};

}  // namespace twintrack
