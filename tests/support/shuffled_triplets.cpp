#include "reference_cpu/executor/method_definition.hpp"
#include "shared/finding/triplets/pipeline.hpp"
#include "tests/support/shuffled_device.hpp"

template void twintrack::run_method(test::ShuffledExecutor&, const Job&, const triplets::Settings&, const BatchView&);
