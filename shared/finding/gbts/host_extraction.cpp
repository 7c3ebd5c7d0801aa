#include "shared/finding/gbts/host_extraction.hpp"

#include <memory>
#include <numeric>

#include "reference_cpu/serial_atomics.hpp"

namespace twintrack::gbts {
namespace {

/// The part of an executor that extraction uses, as loops over host memory.
class HostLoops {
 public:
  using Atomics = SerialAtomics;

  HostLoops(ExecutorBase& owner, const WorkLimit& limit, const Batch& events)
      : owner_(owner),
        ledger_{keep(open_accounts(limit, events)), filled<Index>(Ledger::kVerdictWords, 0), item_limit_of(limit)} {}

  template <class T>
  T* filled(std::size_t count, const T& value) {
    return keep(std::vector<T>(count, value));
  }
  template <class T>
  T* allocate(std::size_t count) {
    return filled(count, T{});
  }
  Index* counter() { return filled<Index>(1, 0); }
  static Index read(Count count) { return count.value(); }

  template <class Kernel>
  void for_each(Count count, const Kernel& kernel) {
    const Ledger ledger = owner_.in_this_stage(ledger_);
    for (Index i = 0; i < count.value() && !can_stop<Kernel>(ledger); ++i) call_kernel(kernel, ledger, i);
    check_verdict(ledger.verdict, owner_.stages());
  }

  template <class Kernel>
  List<Index> expand(Count count, const Kernel& kernel) {
    std::vector<Index> items, offsets{0};
    auto emit = [&](Index item) { items.push_back(item); };
    for_each(count, [&](Index i, const Ledger& ledger) {
      call_kernel(kernel, ledger, i, emit);
      if (items.size() > kMaxListSize) throw OutOfMemory(items.size() * sizeof(Index));
      offsets.push_back(static_cast<Index>(items.size()));
    });
    const Index total = offsets.back();
    return {keep(std::move(items)), keep(std::move(offsets)), total};
  }
  static Count scan(Index* values, Count count, Index /*bound*/) {
    values[count.value()] = 0;
    std::exclusive_scan(values, values + count.value() + 1, values, Index{0});
    return values[count.value()];
  }

  template <class Produce, class Consume>
  void download(std::size_t words, Produce produce, Consume consume) {
    std::vector<std::uint32_t> buffer(words);
    produce(buffer.data());
    consume(std::span<const std::uint32_t>(buffer));
  }

  void stage(std::string_view name) { owner_.stage(name); }
  const std::string& current_stage() const { return owner_.current_stage(); }
  bool checksums_only() const { return owner_.checksums_only(); }
  Scratch scratch() { return owner_.scratch(); }
  std::size_t stored_tables() const { return owner_.stored_tables(); }
  template <class... Arguments>
  void store_table(const Arguments&... arguments) {
    owner_.store_table(arguments...);
  }

 private:
  template <class T>
  T* keep(std::vector<T> values) {
    const auto kept = std::make_shared<std::vector<T>>(std::move(values));
    buffers_.push_back(kept);
    return kept->data();
  }

  ExecutorBase& owner_;
  std::vector<std::shared_ptr<void>> buffers_;
  Ledger ledger_;
};

}  // namespace

void extract_in_host_memory(ExecutorBase& owner, const Settings& settings, const GraphBatch& batch, const Batch& events,
                            bool dump_stages) {
  HostLoops loops(owner, settings.search.work, events);
  extract_tracks(loops, settings, batch, dump_stages);
}

}  // namespace twintrack::gbts
