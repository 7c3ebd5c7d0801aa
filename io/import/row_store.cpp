#include "io/import/row_store.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "io/base/pending_file.hpp"

namespace twintrack::io {

RowStore::RowStore(std::string output) : output_(std::move(output)) {
  std::string name = std::filesystem::path(real_path(output_)).replace_filename(".twintrack-rows-XXXXXX");
  descriptor_ = mkstemp(name.data());
  if (descriptor_ < 0) refuse("{}: cannot write: {}", output_, std::strerror(errno));
  unlink(name.c_str());
}

RowStore::~RowStore() { close(descriptor_); }

void RowStore::write(std::uint32_t file, std::uint32_t block, ParsedRows rows) {
  const std::uint64_t start = size_.fetch_add(rows.bytes_.size());
  std::ranges::sort(rows.stretches_, {}, [](const auto& stretch) { return std::pair(stretch.event, stretch.begin); });
  std::string grouped;
  grouped.reserve(rows.bytes_.size());
  std::vector<Extent> extents;
  for (const auto& [event, begin, size] : rows.stretches_) {
    if (extents.empty() || extents.back().event != event) {
      extents.push_back({event, file, block, start + grouped.size(), 0});
    }
    extents.back().size += size;
    grouped.append(rows.bytes_, begin, size);
  }
  for (std::size_t done = 0; done < grouped.size();) {
    const ssize_t written = pwrite(descriptor_, &grouped[done], grouped.size() - done, start + done);
    if (written < 0) refuse("{}: cannot write: {}", output_, std::strerror(errno));
    done += written;
  }
  const std::scoped_lock lock(mutex_);
  extents_.insert(extents_.end(), extents.begin(), extents.end());
}

std::vector<std::int64_t> RowStore::sort() {
  std::sort(extents_.begin(), extents_.end());
  std::vector<std::int64_t> events;
  for (const Extent& extent : extents_) {
    if (events.empty() || events.back() != extent.event) events.push_back(extent.event);
  }
  return events;
}

RowStore::Extents RowStore::extents_of(std::int64_t event) const {
  return std::ranges::equal_range(extents_, event, {}, &Extent::event);
}

void RowStore::read(const Extent& extent, std::string& bytes) const {
  bytes.resize(extent.size);
  if (pread(descriptor_, bytes.data(), bytes.size(), extent.offset) != std::ssize(bytes)) {
    refuse("{}: cannot read the parsed rows back from its folder: {}", output_, std::strerror(errno));
  }
}

}  // namespace twintrack::io
