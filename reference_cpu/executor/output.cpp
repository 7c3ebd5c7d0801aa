#include "reference_cpu/executor/output.hpp"

namespace twintrack {

Results Output::results() const {
  Results results;
  for (const StagedTable& staged : tables) {
    const std::uint32_t* const words = staged.words();
    Table& table = results.tables.emplace_back(Table{staged.name, {words, words + staged.events + 1}, {}});
    for (std::size_t i = 0; i < staged.columns.size(); ++i) {
      const ColumnSpec& spec = staged.columns[i];
      table.columns.push_back(
          {spec.name, spec.type, spec.width, {words + staged.start_of(i), words + staged.start_of(i + 1)}});
    }
  }
  return results;
}

}  // namespace twintrack
