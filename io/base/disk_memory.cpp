#include "io/base/disk_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>

namespace twintrack::io {

namespace {

void* map_temporary_file(std::size_t bytes, std::size_t held) {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  if (error) return MAP_FAILED;
  const std::uintmax_t available = std::filesystem::space(folder, error).available;
  if (error || held + 2 * bytes > available) return MAP_FAILED;

  const int file = open(folder.c_str(), O_TMPFILE | O_RDWR, S_IRUSR | S_IWUSR);
  if (file < 0) return MAP_FAILED;
  // Reserving the space now turns a full disk into a refusal, instead of a signal on first use.
  const bool reserved = posix_fallocate(file, 0, static_cast<off_t>(bytes)) == 0;
  void* const block = reserved ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  close(file);
  return block;
}

}  // namespace

std::byte* DiskMemory::acquire(std::size_t bytes) {
  constexpr std::size_t kNotWorthFiles =
      1U << 26U;  // a file for each buffer of a small event takes far longer than the event
  void* const block = held_ + bytes <= kNotWorthFiles
                          ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                          : map_temporary_file(bytes, held_);
  if (block == MAP_FAILED) return nullptr;
  held_ += bytes;
  return static_cast<std::byte*>(block);
}

void DiskMemory::release(std::byte* block, std::size_t bytes) {
  munmap(block, bytes);
  held_ -= bytes;
}

}  // namespace twintrack::io
