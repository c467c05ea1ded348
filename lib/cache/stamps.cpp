#include "lib/cache/stamps.h"

#include <fcntl.h>
#include <llvm/Support/xxhash.h>
#include <sys/stat.h>

#include "lib/base/archive.h"
#include "lib/base/descriptor.h"

namespace opferry {
namespace {

FileStamps::Stamp take(const std::string& path, bool times_of_folder, int folder = AT_FDCWD) {
  struct stat status = {};
  if (fstatat(folder, path.c_str(), &status, 0) != 0) return {times_of_folder, 0};
  if (S_ISDIR(status.st_mode) && !times_of_folder) return {times_of_folder, 1};
  return {times_of_folder,
          llvm::xxh3_64bits(archive::pack(status.st_size, status.st_mtim, status.st_ctim))};
}

}  // namespace

void FileStamps::add(const std::string& path) { by_path.try_emplace(path, take(path, true)); }

void FileStamps::add_lookup(const std::string& path) {
  if (!by_path.contains(path)) by_path.emplace(path, take(path, false));
}

bool FileStamps::are_current(std::string_view& bytes) {
  // There are thousands, in order. Going down to each folder only once halves the time.
  std::string_view folder_path;
  Descriptor folder;
  for (auto count = archive::load<std::size_t>(bytes); count > 0; --count) {
    std::string_view path = archive::load<std::string_view>(bytes);
    const auto stamp = archive::load<Stamp>(bytes);
    const std::string_view parent = path.substr(0, path.rfind('/') + 1);
    if (std::exchange(folder_path, parent) != parent)
      folder = Descriptor(open(std::string(parent).c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    const bool is_below = folder && parent != path;
    if (is_below) path.remove_prefix(parent.size());
    if (take(std::string(path), stamp.with_times, is_below ? folder.number() : AT_FDCWD).state !=
        stamp.state)
      return false;
  }
  return true;
}

std::uint64_t state_of(const std::string& path) { return take(path, true).state; }

}  // namespace opferry
