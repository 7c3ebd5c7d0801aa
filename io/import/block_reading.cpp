#include "io/import/block_reading.hpp"

#include <condition_variable>
#include <future>

namespace twintrack::io {
namespace {

class BlockQueue {
 public:
  BlockQueue(const BlockWork& work, const ImportOptions& options, FirstFault& faults)
      : work_(work), block_bytes_(options.block_bytes), faults_(faults), next_file_(work.first) {
    free_files_.reserve(options.threads);  // each thread opens at most one, so returning a file never allocates
  }

  /// Reads and parses blocks until no work is left for any thread.
  void serve() {
    std::unique_lock lock(mutex_);
    while (const std::shared_ptr<File> file = claim(lock)) {
      const std::uint32_t number = file->blocks_claimed++;
      ++busy_threads_;
      lock.unlock();
      std::optional<CsvBlock> block;
      const bool has_more = read(*file, block);
      if (!has_more) file->reader.reset();
      lock.lock();
      if (has_more) free_files_.push_back(file);
      file->is_read = !has_more;
      lock.unlock();
      changed_.notify_one();
      if (block) parse(*file, number, *block);
      block.reset();
      lock.lock();
      if (++file->blocks_parsed == file->blocks_claimed && file->is_read) finish(*file);
      if (--busy_threads_ == 0) changed_.notify_all();
    }
  }

 private:
  struct File {
    std::size_t index = 0;
    std::unique_ptr<CsvReader> reader;
    std::uint32_t blocks_claimed = 0, blocks_parsed = 0;
    bool is_read = false;
  };

  /// Waits for a file that no other thread is reading. Returns null if none will come.
  std::shared_ptr<File> claim(std::unique_lock<std::mutex>& lock) {
    for (; free_files_.empty(); changed_.wait(lock)) {
      const bool is_wanted = next_file_ < work_.last && !faults_.precedes({next_file_});
      if (is_wanted && (busy_threads_ == 0 || !work_.is_pipe(next_file_))) {
        auto file = std::make_shared<File>();
        file->index = next_file_++;
        return file;
      }
      if (busy_threads_ == 0) return nullptr;
    }
    auto file = std::move(free_files_.front());
    free_files_.erase(free_files_.begin());
    return file;
  }

  /// Reads the file's next block, and returns whether more of the file is needed.
  bool read(File& file, std::optional<CsvBlock>& block) {
    const auto next_line = [&] { return ImportStep{file.index, file.reader ? file.reader->lines_read() + 1 : 0}; };
    try {
      if (!file.reader) file.reader = work_.open(file.index);
      return file.reader->fill(block.emplace(*file.reader), block_bytes_) && !faults_.precedes(next_line());
    } catch (...) {
      faults_.report(next_line(), std::current_exception());
      return false;
    }
  }

  void parse(const File& file, std::uint32_t number, CsvBlock& block) {
    try {
      block.on_first_mark(faults_.mark_listener(file.index));
      work_.parse(file.index, number, block);
    } catch (...) {
      faults_.report({file.index, block.line_number()}, std::current_exception());
    }
  }

  void finish(const File& file) {
    try {
      work_.finish(file.index);
    } catch (...) {
      faults_.report({file.index, ImportStep::kAfterFile, ImportStep::kUnit}, std::current_exception());
    }
  }

  const BlockWork& work_;
  std::size_t block_bytes_;
  FirstFault& faults_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::shared_ptr<File>> free_files_;
  std::size_t next_file_;
  std::size_t busy_threads_ = 0;
};

}  // namespace

void read_blocks(const BlockWork& work, const ImportOptions& options, FirstFault& faults) {
  BlockQueue queue(work, options, faults);
  std::vector<std::future<void>> helpers(options.threads - 1);
  for (auto& helper : helpers) helper = std::async([&] { queue.serve(); });
  queue.serve();
  for (auto& helper : helpers) helper.get();
}

}  // namespace twintrack::io
