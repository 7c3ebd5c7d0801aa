#include "reference_cpu/serial_executor.hpp"
#include "shared/its/pipeline.hpp"
#include "shared/run/method_definition.hpp"

template void twintrack::run_method(reference::SerialExecutor&, const Job&, const its::Settings&, const Batch&);
