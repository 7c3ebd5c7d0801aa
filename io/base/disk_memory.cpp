#include "io/base/disk_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>

namespace twintrack::io {

std::byte* DiskMemory::acquire(std::size_t bytes) {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  if (error) return nullptr;
  const std::uintmax_t available = std::filesystem::space(folder, error).available;
  if (error || held_ + 2 * bytes > available) return nullptr;

  const int file = open(folder.c_str(), O_TMPFILE | O_RDWR, S_IRUSR | S_IWUSR);
  if (file < 0) return nullptr;
  // Reserving the space now turns a full disk into a refusal, instead of a signal on first use.
  const bool reserved = posix_fallocate(file, 0, static_cast<off_t>(bytes)) == 0;
  void* const block = reserved ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  close(file);
  if (block == MAP_FAILED) return nullptr;
  held_ += bytes;
  return static_cast<std::byte*>(block);
}

void DiskMemory::release(std::byte* block, std::size_t bytes) {
  munmap(block, bytes);
  held_ -= bytes;
}

}  // namespace twintrack::io
