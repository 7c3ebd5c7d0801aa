// A description's tables in an events file: a group for each, with a dataset for each column.
#pragma once

#include "io/config/number_table.hpp"
#include "io/hdf5/input.hpp"
#include "io/hdf5/output.hpp"

namespace twintrack::io {

void store_table(hdf5::WritableFile& file, const NumberTable& table);

/// Returns a source of the tables in `file`, which must outlive it. It never opens the files that the description
/// names.
TableSource tables_stored_in(const hdf5::InputFile& file);

}  // namespace twintrack::io
