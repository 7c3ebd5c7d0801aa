#include "offload/device.hpp"
#include "reference_cpu/executor/method_definition.hpp"
#include "shared/finding/its/pipeline.hpp"

template void twintrack::run_method(offload::Executor&, const Job&, const its::Settings&, const BatchView&);
