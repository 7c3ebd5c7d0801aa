// numpy arrays on their way into the module and out of it.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "io/base/messages.hpp"
#include "shared/event/results.hpp"

namespace twintrack::python {

namespace nb = nanobind;

using Array = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
/// Consecutive events, as arrays under the names of their datasets in a file: "hits/offsets", "hits/x", ...
using Arrays = std::map<std::string, Array>;

/// A caller's column of numbers. Reading it needs no GIL, but its array must stay alive.
class GivenColumn {
 public:
  GivenColumn(std::string name, const Array& array)
      : name_(std::move(name)), type_(array.dtype()), data_(array.data()), size_(array.size()) {}

  std::size_t size() const { return size_; }

  /// Returns the values, or null unless they are of this type.
  template <class T>
  const T* as() const {
    return type_ == nb::dtype<T>() ? static_cast<const T*>(data_) : nullptr;
  }

  /// Converts the rows first, ..., last - 1. It rounds to a float, and refuses what an integer cannot hold exactly.
  template <class T>
  void convert(std::size_t first, std::size_t last, T* to) const {
    const auto convert_from = [&](const auto*... from) {
      return ((from != nullptr && (convert_values(from + first, last - first, to), true)) || ...);
    };
    if (!convert_from(as<float>(), as<double>(), as<std::uint8_t>(), as<std::uint16_t>(), as<std::int32_t>(),
                      as<std::uint32_t>(), as<std::int64_t>(), as<std::uint64_t>())) {
      io::refuse("the column {} holds numbers of an unknown type", name_);
    }
  }
  template <class T>
  std::vector<T> converted(std::size_t first, std::size_t last) const {
    std::vector<T> values(last - first);
    convert(first, last, values.data());
    return values;
  }

  /// Whether `count` rows from `a` have the bits of those from `b`.
  bool are_equal(std::size_t a, std::size_t b, std::size_t count = 1) const {
    const auto* const bytes = static_cast<const std::byte*>(data_);
    const std::size_t width = type_.bits / 8;
    return std::memcmp(bytes + a * width, bytes + b * width, count * width) == 0;
  }

 private:
  template <class T, class From>
  static bool fits(From value) {
    if constexpr (std::is_floating_point_v<T>) {
      return true;
    } else if constexpr (std::is_floating_point_v<From>) {
      // A larger float may be the rounded value of another integer.
      constexpr auto kExact = static_cast<From>(std::uint64_t{1} << std::numeric_limits<From>::digits);
      return std::abs(value) < kExact && value == std::trunc(value) &&
             std::in_range<T>(static_cast<std::int64_t>(value));
    } else {
      return std::in_range<T>(value);
    }
  }

  template <class From, class T>
  void convert_values(const From* from, std::size_t count, T* to) const {
    unsigned misfits = 0;  // this loop never stops early, so that the compiler can use vector instructions
    for (std::size_t i = 0; i < count; ++i) {
      const bool is_exact = fits<T>(from[i]);
      misfits |= unsigned{!is_exact};
      to[i] = is_exact ? static_cast<T>(from[i]) : T{};
    }
    if (misfits == 0) return;
    io::refuse("the column {} has the value {}, but must hold exact integers from {} to {}", name_,
               *std::find_if_not(from, from + count, fits<T, From>), std::numeric_limits<T>::min(),
               std::numeric_limits<T>::max());
  }

  std::string name_;
  nb::dlpack::dtype type_;
  const void* data_;
  std::size_t size_;
};

inline nb::dlpack::dtype dtype_of(ValueType type) {
  if (type == ValueType::kFloat32) return nb::dtype<float>();
  return type == ValueType::kInt32 ? nb::dtype<std::int32_t>() : nb::dtype<std::uint32_t>();
}

/// A read-only numpy array over memory that `owner` keeps alive. It has two dimensions if `width` is above 1.
inline nb::object numpy_view(const void* data, nb::dlpack::dtype type, std::size_t rows, std::size_t width,
                             nb::handle owner) {
  const std::array shape{rows, width};
  nb::object array = nb::ndarray<nb::numpy, nb::ro>(data, width > 1 ? 2 : 1, shape.data(), owner, nullptr, type).cast();
  if (type.bits < 64) return array;
  // nanobind gives numpy's `ulonglong`, on which pandas cannot merge. The type's code stands for the usual `uint64`.
  return array.attr("view")(array.attr("dtype").attr("str"));
}

/// Makes a read-only numpy array that owns the values.
template <class T>
nb::object numpy_array(std::vector<T> values, std::size_t width = 1, nb::dlpack::dtype type = nb::dtype<T>()) {
  auto kept = std::make_unique<std::vector<T>>(std::move(values));
  const nb::capsule owner(kept.get(), [](void* own) noexcept { delete static_cast<std::vector<T>*>(own); });
  const std::vector<T>& held = *kept.release();
  return numpy_view(held.data(), type, held.size() / width, width, owner);
}

}  // namespace twintrack::python
