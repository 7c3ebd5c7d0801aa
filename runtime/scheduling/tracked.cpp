#include "runtime/scheduling/tracked.hpp"

#include <algorithm>

namespace twintrack {

Output join_parts(const std::vector<OutputPart>& parts, std::size_t events, OutputChoice choice, StagingPool& pool) {
  Output whole{choice};
  for (const StagedTable& model : parts.front().output.tables) {
    const std::size_t t = whole.tables.size();
    StagedTable& table = whole.tables.emplace_back(StagedTable{model.name, model.columns, events});
    for (const OutputPart& part : parts) table.rows += part.output.tables[t].rows;
    table.block = pool.lend(table.bytes());
    table.on_device = pool.source().device_address(table.block.get());

    std::uint32_t* const words = table.words();
    std::size_t event = 0;
    std::uint32_t row = 0;
    for (const OutputPart& part : parts) {
      const StagedTable& own = part.output.tables[t];
      for (; event < part.first_event; ++event) words[event] = row;
      for (std::size_t e = 0; e < own.events; ++e) words[event++] = row + own.words()[e];
      for (std::size_t c = 0; c < own.columns.size(); ++c) {
        std::copy(own.words() + own.start_of(c), own.words() + own.start_of(c + 1),
                  words + table.start_of(c) + std::size_t{row} * own.columns[c].width);
      }
      row += own.rows;
    }
    std::fill(words + event, words + events + 1, row);
    if (choice.on_device) pool.source().send_to_mirror(table.block.get(), table.bytes());
  }
  return whole;
}

}  // namespace twintrack
