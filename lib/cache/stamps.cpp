#include "lib/cache/stamps.h"

#include <llvm/Support/xxhash.h>
#include <sys/stat.h>

#include <algorithm>

#include "lib/base/archive.h"

namespace opferry {
namespace {

FileStamps::Stamp take(const std::string& path, bool times_of_folder) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return {times_of_folder, 0};
  if (S_ISDIR(status.st_mode) && !times_of_folder) return {times_of_folder, 1};
  return {times_of_folder,
          llvm::xxh3_64bits(archive::pack(status.st_size, status.st_mtim, status.st_ctim))};
}

}  // namespace

void FileStamps::add(const std::string& path) { by_path.try_emplace(path, take(path, true)); }

void FileStamps::add_lookup(const std::string& path) {
  if (!by_path.contains(path)) by_path.emplace(path, take(path, false));
}

bool FileStamps::are_current() const {
  return std::ranges::all_of(by_path, [](const auto& entry) {
    const auto& [path, stamp] = entry;
    return take(path, stamp.with_times).state == stamp.state;
  });
}

std::uint64_t state_of(const std::string& path) { return take(path, true).state; }

}  // namespace opferry
