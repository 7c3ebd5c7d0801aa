#include "offload/device.hpp"
#include "reference_cpu/executor/method_definition.hpp"
#include "shared/finding/triplets/pipeline.hpp"

template void twintrack::run_method(offload::Executor&, const Job&, const triplets::Settings&, const BatchView&);
