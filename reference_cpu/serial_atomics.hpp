// The integer atomics of an executor that runs one item at a time.
#pragma once

#include <type_traits>

namespace twintrack {

/// Kernels take `Executor::Atomics` as a template parameter. No operation returns the old value, which would expose the
/// order of the items; read the outcome in a later kernel. T is a 32-bit or 64-bit integer.
struct SerialAtomics {
  template <class T>
  static void add(T* target, std::type_identity_t<T> value) {
    *target += value;
  }
  template <class T>
  static void min(T* target, std::type_identity_t<T> value) {
    if (value < *target) *target = value;
  }
  template <class T>
  static void max(T* target, std::type_identity_t<T> value) {
    if (value > *target) *target = value;
  }
  /// Several items may store to the same target only if they store the same value.
  template <class T>
  static void store(T* target, std::type_identity_t<T> value) {
    *target = value;
  }
};

}  // namespace twintrack
