#include "offload/trial.hpp"

#include <algorithm>
#include <new>
#include <string>

#include "offload/device_memory.hpp"
#include "offload/probes.hpp"
#include "shared/core/math.hpp"

namespace twintrack::offload {
namespace {

/// An approximate division or square root is off in about one of five samples.
constexpr Index kTrialSamples = 128;
constexpr Index kTrialProbes = kProbes.size();

struct Trial {
  float operands[3 * kTrialProbes];
  float samples[kTrialSamples + 1];
  Index probe_bits[kTrialProbes];
  Index sample_hash;
  Index has_run;

  void evaluate() {
    for (Index i = 0; i < kTrialProbes; ++i) EvaluateProbes{operands, probe_bits}(i);
    for (Index i = 0; i < kTrialSamples; ++i) {
      const float a = samples[i], b = samples[i + 1];
      // The cancellation brings the last bits of the double into the float.
      const double wide = math::sqrt(double{a}) / b;
      add(static_cast<float>(wide - static_cast<float>(wide)));
      add(a / b);
      add(math::sqrt(a));
      add(math::fma(a, b, -a * b));
      add(math::atan2(a, b));
    }
    has_run = 1;
  }
  void add(float value) { sample_hash = sample_hash * 31 + std::bit_cast<Index>(value); }
};

Trial set_trial() {
  Trial trial{};
  for (Index i = 0; i < kTrialProbes; ++i)
    std::ranges::copy(std::array{kProbes[i].a, kProbes[i].b, kProbes[i].c}, trial.operands + 3 * i);
  for (Index i = 0; i <= kTrialSamples; ++i)
    trial.samples[i] = static_cast<float>((i + 1) * 2654435761U >> 8U) * 0x1p-20F;
  return trial;
}

Trial run_trial(int device) {
  StagingMemory staging(device);
  std::byte* const block = staging.acquire(sizeof(Trial));
  if (block == nullptr) throw OutOfMemory(sizeof(Trial));
  const Trial* const staged = new (block) Trial(set_trial());
  staging.send_to_mirror(block, sizeof(Trial));
  auto* const on_device = reinterpret_cast<Trial*>(staging.device_address(block));
#pragma omp target device(device) is_device_ptr(on_device)
  on_device->evaluate();
#pragma omp target update from(block[0 : sizeof(Trial)]) device(device)
  const Trial answered = *staged;
  staging.release(block, sizeof(Trial));
  return answered;
}

/// Returns what is wrong with the device's answers, or null if they are right.
const char* find_fault(const Trial& answered) {
  if (answered.has_run != 1) return "it does not run kernels, or does not return their results";
  for (Index i = 0; i < kTrialProbes; ++i) {
    if (answered.probe_bits[i] != std::bit_cast<Index>(kProbes[i].expected)) return kProbes[i].fault;
  }
  Trial expected = set_trial();
  expected.evaluate();
  if (answered.sample_hash == expected.sample_hash) return nullptr;
  return "it rounds divisions, square roots or fused multiply-adds otherwise than the host";
}

}  // namespace

void pass_trial(const FoundDevice& device) {
  const char* const fault = find_fault(run_trial(device.number));
  if (fault == nullptr) return;
  throw UnfitDevice(std::string("the ").append(device.info.name).append(" would give wrong tracks: ").append(fault));
}

}  // namespace twintrack::offload
