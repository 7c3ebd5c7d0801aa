#include "offload/device.hpp"
#include "shared/run/method_definition.hpp"
#include "shared/triplets/pipeline.hpp"

template void twintrack::run_method(offload::Executor&, const Job&, const triplets::Settings&, const Batch&);
