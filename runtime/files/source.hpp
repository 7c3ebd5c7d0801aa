// Reads batches of an events file straight into the buffers that a tracker lends, from any number of threads.
#pragma once

#include <any>
#include <map>

#include "io/events/reader.hpp"
#include "reference_cpu/executor/staging_pool.hpp"
#include "runtime/files/workers.hpp"
#include "twintrack/columns.hpp"

namespace twintrack::files {

struct SourceBatch {
  v1::Hits hits;
  std::span<const std::uint64_t> hit_ids;  ///< empty unless they were asked for
  std::uint64_t checksum = 0;              ///< the events' share of the file's checksum: see io/events/checksum.hpp
  std::vector<std::any> buffers;           ///< the memory that holds the columns
};

/// Says whose memory a batch is read into, and whether its hit IDs are kept.
struct Destination {
  v1::ColumnTracker* tracker = nullptr;  ///< lends the buffers; null for plain memory
  std::size_t device = 0;
  bool keeps_hit_ids = false;
};

class FileSource {
 public:
  /// Reads up to `threads` columns at once.
  FileSource(const io::EventsReader& reader, std::size_t threads);

  /// Reads the events first, ..., last - 1. It checks that the hit IDs ascend; the tracker checks the other values.
  SourceBatch read(std::size_t first, std::size_t last, const Destination& destination = {}) const;
  /// Returns the ID of the hit at this position in the file.
  std::uint64_t hit_id(std::uint64_t hit) const;

  /// Lends plain host memory from a pool. Reusing it saves the time that the system takes to clear fresh pages.
  template <class T>
  std::span<T> lend(std::size_t count, std::vector<std::any>& owners) const {
    const StagingPool::Block block = plain_->lend(count * sizeof(T));
    owners.emplace_back(block);
    return {reinterpret_cast<T*>(block.get()), count};
  }

 private:
  template <class T, class Look>
  void scan_column(const char* name, std::size_t first, std::size_t last, T* values, const Look& look) const;
  template <class T>
  std::uint64_t read_column(const char* name, std::size_t first, std::size_t last, T* values) const;
  bool has_frames(std::size_t first, std::size_t last) const;

  const io::EventsReader& reader_;
  std::map<std::string, io::hdf5::Dataset> columns_;  ///< the hit columns that the file has, by name
  std::shared_ptr<StagingPool> plain_ = std::make_shared<StagingPool>(LogSink{});
  mutable Workers readers_;
};

}  // namespace twintrack::files
