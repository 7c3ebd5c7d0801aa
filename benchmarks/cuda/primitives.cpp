// Scan and sort with CUB. It needs each size on the host, so it runs over a list's bound, padded.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "benchmarks/cuda/device.hpp"

namespace twintrack::cuda {
namespace {

struct ReadPadded {
  ScanStep step;

  __device__ Index operator()(Index i) const { return i < step.extent.size() ? step.values[i] : 0; }
};

struct WriteSum {
  ScanStep step;

  __device__ void operator()(std::ptrdiff_t i, Index sum) const {
    step.values[i] = sum;
    if (i != step.extent.count.bound) return;
    *step.total = sum;
    if (sum > step.capacity) *step.extent.overflow = 1;
  }
};

struct SaturatingAdd {
  __host__ __device__ Index operator()(Index a, Index b) const { return saturating_add(a, b); }
};

/// The padding has the highest key, so a stable sort leaves it at the end.
template <class Key>
__global__ void pad_keys(WholeSort<Key> step, Key* keys, Index* order) {
  const Index i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= step.extent.count.bound) return;
  keys[i] = i < step.extent.size() ? step.keys[i] : ~Key{0};
  order[i] = i;
}

}  // namespace

template <class Call>
void Device::with_scratch(Call call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes));
  if (bytes > scratch_bytes_) {
    wait();
    check(cudaFree(scratch_));
    check(cudaMalloc(&scratch_, scratch_bytes_ = bytes + bytes / 4));
  }
  check(call(scratch_, bytes));
}

void Device::scan(const ScanStep& step) {
  const auto input = thrust::make_transform_iterator(thrust::counting_iterator<Index>(0), ReadPadded{step});
  const auto output = thrust::make_tabulate_output_iterator(WriteSum{step});
  with_scratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveScan(scratch, bytes, input, output, SaturatingAdd{}, Index{0},
                                          step.extent.count.bound + 1, stream_);
  });
}

template <class Key>
void Device::sort(const WholeSort<Key>& step) {
  constexpr Index kThreads = 256;
  const Index items = step.extent.count.bound;
  if (items == 0) return;
  pad_keys<<<items / kThreads + 1, kThreads, 0, stream_>>>(step, step.spare_keys, step.spare_order);
  with_scratch([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, step.spare_keys, step.sorted_keys, step.spare_order,
                                           step.sorted_order, items, 0, static_cast<int>(step.bits), stream_);
  });
}

template void Device::sort(const WholeSort<std::uint32_t>&);
template void Device::sort(const WholeSort<std::uint64_t>&);

}  // namespace twintrack::cuda
