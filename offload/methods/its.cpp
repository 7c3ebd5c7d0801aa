#include "offload/device.hpp"
#include "shared/its/pipeline.hpp"
#include "shared/run/method_definition.hpp"

template void twintrack::run_method(offload::Executor&, const Job&, const its::Settings&, const Batch&);
