#include "lib/cache/cache.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>
#include <sys/stat.h>

#include <chrono>
#include <vector>

#include "lib/base/descriptor.h"
#include "lib/base/installation.h"

namespace opferry {
namespace {

/// Named after the layout of an entry. Nothing outside it is ever read or removed.
constexpr const char* kOwnFolder = "entries-1";
/// Counting no entry as smaller than this bounds their number too.
constexpr std::uint64_t kLeastCost = 128U << 10U;

fs::path private_folder(fs::path parent) {
  llvm::SmallString<128> user_cache;
  if (parent.empty() && !llvm::sys::path::cache_directory(user_cache)) return {};
  if (parent.empty()) parent = fs::path(user_cache.c_str()) / "opferry";
  std::error_code ignored;
  fs::path folder = fs::absolute(parent, ignored) / kOwnFolder;
  std::ignore = llvm::sys::fs::create_directories(folder.native(), true, llvm::sys::fs::owner_all);
  // Whoever could write here would choose our output, and whoever could read would see sources.
  struct stat status = {};
  const bool is_own =
      lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid();
  const bool is_private = is_own && ((status.st_mode & (S_IRWXG | S_IRWXO)) == 0 ||
                                     chmod(folder.c_str(), status.st_mode & S_IRWXU) == 0);
  return is_private ? folder : fs::path();
}

std::uint64_t checksum_of(std::string_view name, std::string_view payload) {
  return llvm::xxh3_64bits(name) ^ llvm::xxh3_64bits(payload);
}

/// An entry with the files that belong to it, whose names differ only after the first dot.
struct Family {
  std::vector<fs::path> files;
  std::uint64_t bytes = 0;
  timespec used = {};
};

void trim(const fs::path& folder, std::uint64_t max_bytes) {
  const std::time_t abandoned =
      std::time(nullptr) - std::chrono::seconds(std::chrono::hours(1)).count();
  std::map<std::string, Family> by_name;
  std::error_code error;
  for (fs::directory_iterator it(folder, error), end; !error && it != end; it.increment(error)) {
    const fs::path& path = it->path();
    struct stat status = {};
    if (lstat(path.c_str(), &status) != 0) continue;
    if (path.extension() == ".tmp") {
      if (status.st_mtime < abandoned) unlink(path.c_str());
      continue;
    }
    Family& family = by_name[llvm::StringRef(path.filename().native()).split('.').first.str()];
    family.files.push_back(path);
    family.bytes += status.st_size;
    if (status.st_mtime >= family.used.tv_sec) family.used = status.st_mtim;
  }
  std::vector<Family> families;
  llvm::append_range(families, llvm::make_second_range(by_name));
  llvm::sort(families, [](const Family& a, const Family& b) {
    return std::tie(a.used.tv_sec, a.used.tv_nsec) > std::tie(b.used.tv_sec, b.used.tv_nsec);
  });
  std::uint64_t total = 0;
  for (const Family& family : families) {
    total += std::max(family.bytes, kLeastCost);
    if (total <= max_bytes) continue;
    for (const fs::path& file : family.files) unlink(file.c_str());
  }
}

}  // namespace

Cache::Cache(const fs::path& parent, std::uint64_t max_bytes)
    : folder_(private_folder(parent)), max_bytes_(max_bytes) {}

Cache::~Cache() {
  if (has_grown_) trim(folder_, max_bytes_);
}

std::string Cache::portable_name(std::string_view kind, std::string_view identity) {
  const llvm::XXH128_hash_t hash =
      llvm::xxh3_128bits({reinterpret_cast<const std::uint8_t*>(identity.data()), identity.size()});
  return fmt::format("{}-{:016x}{:016x}", kind, hash.high64, hash.low64);
}

std::uint64_t Cache::this_build() {
  // Taken once: the file may be replaced while a server keeps running.
  static const std::uint64_t kState = state_of(own_file());
  return kState;
}

std::optional<std::string> Cache::read(const std::string& name, Check check) const {
  if (folder_.empty()) return std::nullopt;
  const fs::path path = folder_ / name;
  const auto file = llvm::MemoryBuffer::getFile(path.native(), false, false, true);
  if (!file || (*file)->getBufferSize() < sizeof(std::uint64_t)) return std::nullopt;
  std::string_view bytes = (*file)->getBuffer();
  const auto checksum = archive::load<std::uint64_t>(bytes);
  std::unique_lock lock(mutex_);
  if (const auto known = checked_.find(checksum); known != checked_.end()) return known->second;
  lock.unlock();
  if (checksum != checksum_of(name, bytes) || !FileStamps::are_current(bytes)) {
    return std::nullopt;
  }
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  lock.lock();
  if (check == Check::kOncePerInstance) checked_.emplace(checksum, bytes);
  return std::string(bytes);
}

void Cache::write(const std::string& name, const std::string& payload) const {
  if (folder_.empty()) return;
  const std::string bytes = archive::pack(checksum_of(name, payload)) + payload;
  std::string draft = folder_ / (name + ".XXXXXX.tmp");
  const Descriptor file(mkostemps(draft.data(), std::ssize(std::string_view(".tmp")), O_CLOEXEC));
  if (!file) return;
  has_grown_ = true;
  if (::write(file.number(), bytes.data(), bytes.size()) != std::ssize(bytes) ||
      rename(draft.c_str(), (folder_ / name).c_str()) != 0) {
    unlink(draft.c_str());
  }
}

}  // namespace opferry
