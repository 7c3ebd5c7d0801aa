// Relaxed integer atomics on the device, with the interface of SerialAtomics.
#pragma once

#include <type_traits>

namespace twintrack::offload {

struct Atomics {
  template <class T>
  static void add(T* target, std::type_identity_t<T> value) {
#pragma omp atomic update
    *target += value;
  }
  template <class T>
  static void min(T* target, std::type_identity_t<T> value) {
#pragma omp atomic compare
    *target = value < *target ? value : *target;
  }
  template <class T>
  static void max(T* target, std::type_identity_t<T> value) {
#pragma omp atomic compare
    *target = value > *target ? value : *target;
  }
  template <class T>
  static void store(T* target, std::type_identity_t<T> value) {
#pragma omp atomic write
    *target = value;
  }
};

}  // namespace twintrack::offload
