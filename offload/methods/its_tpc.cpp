// The three methods share a file, so that the kernels which they have in common are compiled once.
#include "offload/device.hpp"
#include "reference_cpu/executor/method_definition.hpp"
#include "shared/matching/pipeline.hpp"

template void twintrack::run_method(offload::Executor&, const Job&, const its::Settings&, const BatchView&);
template void twintrack::run_method(offload::Executor&, const Job&, const tpc::Settings&, const BatchView&);
template void twintrack::run_method(offload::Executor&, const Job&, const matching::Settings&, const BatchView&);
