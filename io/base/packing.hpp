// Values as bytes, for messages between ranks and for checkpoints. Numbers keep the machine's byte order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace twintrack::io {

using Bytes = std::vector<std::byte>;

/// Copied as it lies in memory, which holds no padding.
template <class T>
concept Flat = std::is_arithmetic_v<T> || std::has_unique_object_representations_v<T>;

/// Specialise it for any other struct, with `static void list(auto& archive, auto& value)`, which calls the archive
/// with the members.
template <class T>
struct Members;

template <class T>
concept Sequence = requires(T sequence) { sequence.resize(sequence.size()); };

class Packer {
 public:
  /// Appends to `bytes`.
  explicit Packer(Bytes& bytes) : bytes_(bytes) {}

  template <class... T>
  void operator()(const T&... values) {
    (put(values), ...);
  }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (Flat<T>) {
      append(std::as_bytes(std::span(&value, 1)));
    } else if constexpr (Sequence<T>) {
      put(std::uint64_t{value.size()});
      if constexpr (Flat<typename T::value_type>) {
        append(std::as_bytes(std::span(value)));
      } else {
        for (const auto& item : value) put(item);
      }
    } else {
      Members<T>::list(*this, value);
    }
  }
  void append(std::span<const std::byte> more);

  Bytes& bytes_;
};

/// Throws std::length_error if the bytes end too soon.
class Unpacker {
 public:
  explicit Unpacker(std::span<const std::byte> bytes) : bytes_(bytes) {}

  template <class... T>
  void operator()(T&... values) {
    (get(values), ...);
  }

 private:
  template <class T>
  void get(T& value) {
    if constexpr (Flat<T>) {
      take(std::as_writable_bytes(std::span(&value, 1)));
    } else if constexpr (Sequence<T>) {
      std::uint64_t size = 0;
      get(size);
      require(size);
      value.resize(size);
      if constexpr (Flat<typename T::value_type>) {
        take(std::as_writable_bytes(std::span(value)));
      } else {
        for (auto& item : value) get(item);
      }
    } else {
      Members<T>::list(*this, value);
    }
  }
  void require(std::uint64_t bytes) const;
  void take(std::span<std::byte> target);

  std::span<const std::byte> bytes_;
};

template <class... T>
Bytes pack(const T&... values) {
  Bytes bytes;
  Packer{bytes}(values...);
  return bytes;
}

template <class T>
T unpack(std::span<const std::byte> bytes) {
  T value{};
  Unpacker{bytes}(value);
  return value;
}

}  // namespace twintrack::io
