#include "reference_cpu/serial_executor.hpp"
#include "shared/run/method_definition.hpp"
#include "shared/triplets/pipeline.hpp"

template void twintrack::run_method(reference::SerialExecutor&, const Job&, const triplets::Settings&, const Batch&);
