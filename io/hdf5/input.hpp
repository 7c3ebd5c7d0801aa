// Reads HDF5 files. Every failure is an InputError that names the file, the dataset and the cause.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "io/hdf5/direct_reader.hpp"
#include "io/hdf5/storage_check.hpp"

namespace twintrack::io::hdf5 {

/// A dataset of numbers in one or two dimensions. Any number of threads may read it at once.
class Dataset {
 public:
  /// The dataset must have passed check_storage. `place` names it in messages.
  Dataset(Handle handle, std::string place);

  NumberType type() const { return type_; }
  const std::vector<std::uint64_t>& shape() const { return shape_; }
  std::uint64_t rows() const { return shape_[0]; }
  std::uint64_t width() const { return shape_.size() == 2 ? shape_[1] : 1; }

  /// Refuses the dataset unless it is a single column of `rows` values. `items` names the rows in the message.
  void require_column(std::uint64_t rows, std::string_view items) const;
  [[noreturn]] void reject(std::string_view cause) const;

  /// Reads the rows first, ..., first + count - 1, which HDF5 converts to the type `as` without any check. Without a
  /// conversion or compression, threads do not wait for one another.
  void read_raw(std::uint64_t first, std::uint64_t count, NumberType as, void* values) const;

  /// Reads like read_raw, but refuses a stored integer that T cannot hold, and floating-point data for an integer T.
  template <class T>
  void read(std::uint64_t first, std::uint64_t count, T* values) const {
    if constexpr (std::is_integral_v<T>) {
      if (type_.kind == NumberType::kFloat && count > 0) reject("must hold integers, not " + type_.name());
      if (type_ != NumberType::of<T>()) {
        return type_.kind == NumberType::kSigned ? narrow<std::int64_t>(first, count, values)
                                                 : narrow<std::uint64_t>(first, count, values);
      }
    }
    read_raw(first, count, NumberType::of<T>(), values);
  }
  template <class T>
  void read(std::uint64_t first, std::uint64_t count, std::vector<T>& values) const {
    values.resize(count * width());
    read(first, count, values.data());
  }

 private:
  friend class InputFile;

  template <class Wide, class T>
  void narrow(std::uint64_t first, std::uint64_t count, T* values) const {
    std::vector<Wide> wide(count * width());
    read_raw(first, count, NumberType::of<Wide>(), wide.data());
    for (std::size_t i = 0; i < wide.size(); ++i) {
      if (!std::in_range<T>(wide[i])) reject_value(first + i / width(), std::to_string(wide[i]), NumberType::of<T>());
      values[i] = static_cast<T>(wide[i]);
    }
  }
  [[noreturn]] void reject_value(std::uint64_t row, const std::string& value, NumberType wanted) const;

  Handle handle_;
  std::string place_;
  NumberType type_{};
  std::vector<std::uint64_t> shape_;
  std::uint64_t chunk_rows_ = 0;                ///< rows in each chunk; 0 without chunks
  std::shared_ptr<const DirectReader> direct_;  ///< null if only the library can read it
};

/// An HDF5 file that is open for reading. Objects are named by their path without the leading slash; the root is ".".
class InputFile {
 public:
  explicit InputFile(std::string path);

  const std::string& path() const { return path_; }
  /// Every dataset, sorted, and every broken link, which may stand for one.
  const std::vector<std::string>& datasets() const { return datasets_; }
  /// The names, without the group's, of the datasets directly in a group.
  std::vector<std::string> members(const std::string& group) const;
  bool has(const std::string& dataset) const { return std::ranges::binary_search(datasets(), dataset); }
  Dataset open(const std::string& dataset, Unwritten unwritten = Unwritten::kRefuse) const;
  bool is_linked_group(const std::string& group) const { return linked_groups_.contains(group); }
  /// Lists this file and those to which it links.
  std::vector<std::string> files() const;

  /// These two read an attribute of an object, and return nothing if it is absent.
  std::optional<std::string> text(const std::string& object, const std::string& name) const;
  std::optional<double> number(const std::string& object, const std::string& name) const;

 private:
  /// What is kept of a dataset that has been opened.
  struct Known {
    Unwritten checked_for;
    std::shared_ptr<const DirectReader> direct;
    Handle kept_open;  ///< caches the last large compressed chunk, or each partial read would unpack it again
  };

  /// Sorts the objects into the lists below, and returns the groups at the top.
  std::vector<std::string> add_objects(const std::vector<std::string>& names);
  Handle open_attribute(const std::string& object, const std::string& name) const;
  void refuse_if_broken_link(const std::string& object) const;

  std::string path_;
  Handle file_;
  std::vector<std::string> datasets_, linked_files_;
  std::map<std::string, std::string> broken_links_;  ///< each with its cause
  std::set<std::string> linked_groups_;              ///< the groups at the top that lie in other files
  mutable std::map<std::string, Known> known_;
};

/// `paths`, and the files to which the readable HDF5 files among them point: all that an output must not replace.
std::vector<std::string> with_linked_files(const std::vector<std::string>& paths);

}  // namespace twintrack::io::hdf5
