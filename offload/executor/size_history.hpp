// Remembers how long each list was in earlier batches, so that buffers can be sized without waiting for the device.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "shared/core/types.hpp"

namespace twintrack {

class SizeHistory {
 public:
  /// One call of `expand` in a pipeline: the kernel's signature, and how often it came before in the batch.
  struct Site {
    std::string_view kernel;
    std::size_t repeat;
  };

  /// Starts a batch. List sizes are recorded and predicted in proportion to `batch_size`.
  void begin_batch(std::size_t batch_size);
  Site next_site(std::string_view kernel);

  /// Predicts the list's size, with room to spare. Returns nothing for a site that has not been seen.
  std::optional<Index> capacity(const Site& site) const;
  void record(const Site& site, Index size);
  void clear() { kernels_.clear(); }

 private:
  struct KernelHistory {
    std::size_t calls = 0;
    std::vector<std::optional<double>> ratios;
  };

  std::map<std::string_view, KernelHistory> kernels_;
  double scale_ = 1;
};

}  // namespace twintrack
