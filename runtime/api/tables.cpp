#include "io/base/messages.hpp"
#include "runtime/api/access.hpp"

namespace twintrack::v1 {

Tables Access::tables(TrackedBatch tracked) {
  Tables::Impl impl{std::move(tracked.output), tracked.device};
  for (twintrack::Omission& omission : tracked.omissions) {
    impl.faults.push_back({omission.event, static_cast<Fault::Kind>(omission.kind), std::move(omission.cause),
                           omission.hit, omission.needs_bytes});
  }
  for (const StagedTable& table : impl.output.tables) {
    const std::byte* const block = impl.output.choice.on_device ? table.on_device : table.block.get();
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      const ColumnSpec& spec = table.columns[i];
      impl.columns.push_back({table.name, spec.name, static_cast<ColumnInfo::Type>(spec.type), spec.width,
                              block + table.start_of(i) * sizeof(std::uint32_t), table.rows});
    }
  }
  return Tables(std::make_shared<const Tables::Impl>(std::move(impl)));
}

Tables::Tables(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

std::size_t Tables::size() const { return impl_->output.tables.front().events; }
const std::vector<Fault>& Tables::faults() const { return impl_->faults; }
std::size_t Tables::device() const { return impl_->device; }
const std::vector<ColumnInfo>& Tables::columns() const { return impl_->columns; }

Span<const std::uint32_t> Tables::offsets(const std::string& table) const {
  if (const StagedTable* const found = find_named(impl_->output.tables, table)) return {found->words(), size() + 1};
  std::vector<std::string> names;
  for (const StagedTable& other : impl_->output.tables) names.push_back(other.name);
  throw InputError(fmt::format("this output has no table {}; {}", io::quote(table), io::suggest(table, names)));
}

const ColumnInfo& Tables::find(const std::string& name, ColumnInfo::Type type) const {
  constexpr std::array kTypeNames{"std::uint32_t", "std::int32_t", "float"};
  std::vector<std::string> names;
  for (const ColumnInfo& column : impl_->columns) {
    if (names.emplace_back(column.table + "/" + column.name) != name) continue;
    if (column.type == type) return column;
    throw InputError(fmt::format("the column {} holds {}, not {}", io::quote(name),
                                 kTypeNames.at(static_cast<int>(column.type)), kTypeNames.at(static_cast<int>(type))));
  }
  throw InputError(fmt::format("this output has no column {}; {}", io::quote(name), io::suggest(name, names)));
}

}  // namespace twintrack::v1
