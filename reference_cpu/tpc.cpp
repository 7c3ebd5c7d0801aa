#include "reference_cpu/serial_executor.hpp"
#include "shared/run/method_definition.hpp"
#include "shared/tpc/pipeline.hpp"

template void twintrack::run_method(reference::SerialExecutor&, const Job&, const tpc::Settings&, const Batch&);
