#include "io/base/packing.hpp"

#include <algorithm>
#include <stdexcept>

namespace twintrack::io {

void Packer::append(std::span<const std::byte> more) { bytes_.insert(bytes_.end(), more.begin(), more.end()); }

void Unpacker::require(std::uint64_t bytes) const {
  if (bytes > bytes_.size()) throw std::length_error("packed data end too soon");
}

void Unpacker::take(std::span<std::byte> target) {
  require(target.size());
  std::copy_n(bytes_.begin(), target.size(), target.begin());
  bytes_ = bytes_.subspan(target.size());
}

}  // namespace twintrack::io
