// The three methods share a file, so that the kernels which they have in common are compiled once.
#include "reference_cpu/executor/method_definition.hpp"
#include "shared/matching/pipeline.hpp"
#include "tests/support/shuffled_device.hpp"

template void twintrack::run_method(test::ShuffledExecutor&, const Job&, const its::Settings&, const BatchView&);
template void twintrack::run_method(test::ShuffledExecutor&, const Job&, const tpc::Settings&, const BatchView&);
template void twintrack::run_method(test::ShuffledExecutor&, const Job&, const matching::Settings&, const BatchView&);
