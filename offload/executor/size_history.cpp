#include "offload/executor/size_history.hpp"

#include <algorithm>

#include "shared/core/views.hpp"

namespace twintrack {

void SizeHistory::begin_batch(std::size_t batch_size) {
  scale_ = static_cast<double>(std::max<std::size_t>(batch_size, 1));
  for (auto& [name, history] : kernels_) history.calls = 0;
}

SizeHistory::Site SizeHistory::next_site(std::string_view kernel) {
  KernelHistory& history = kernels_[kernel];
  if (history.ratios.size() == history.calls) history.ratios.emplace_back();
  return {kernel, history.calls++};
}

std::optional<Index> SizeHistory::capacity(const Site& site) const {
  const std::optional<double> ratio = kernels_.at(site.kernel).ratios[site.repeat];
  if (!ratio) return std::nullopt;
  // Too small a capacity costs a second run of the batch. The constant covers short lists, which vary most.
  return static_cast<Index>(std::min<double>(1.25 * *ratio * scale_ + 1024, kMaxListSize));
}

void SizeHistory::record(const Site& site, Index size) {
  constexpr double kMemory = 0.99;  // one unusual batch must not inflate the buffers for ever
  std::optional<double>& ratio = kernels_.at(site.kernel).ratios[site.repeat];
  ratio = std::max(size / scale_, kMemory * ratio.value_or(0));
}

}  // namespace twintrack
