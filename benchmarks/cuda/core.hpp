// The executor's headers, compiled for both the host and the GPU. The core has no qualifiers, so a pragma adds them.
#pragma once

// The standard library comes first, to stay outside the pragma.
#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <exception>
#include <functional>
#include <initializer_list>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#pragma clang force_cuda_host_device begin
#include "offload/executor/expansion.hpp"
#include "offload/executor/nvidia_warps.hpp"
#include "shared/finding/job.hpp"
#pragma clang force_cuda_host_device end

#include "offload/executor/parallel_executor.hpp"
#include "reference_cpu/executor/method.hpp"
