// A temporary folder is locked for as long as its process lives, so one that is not was abandoned.

#include <fcntl.h>
#include <fmt/format.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Path.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstdlib>
#include <cstring>
#include <mutex>

#include "lib/base/descriptor.h"
#include "lib/base/files.h"
#include "opferry/error.h"

namespace opferry {
namespace {

constexpr std::string_view kPrefix = "opferry-scratch.";
constexpr std::string_view kRandomPart = "XXXXXX";

int open_folder(const fs::path& folder) {
  return open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

void remove_abandoned(const fs::path& parent) {
  std::error_code error;
  for (fs::directory_iterator it(parent, error), end; !error && it != end; it.increment(error)) {
    const std::string name = it->path().filename();
    if (!name.starts_with(kPrefix) || name.size() != kPrefix.size() + kRandomPart.size()) continue;
    const Descriptor folder(open_folder(it->path()));
    struct stat status = {};
    if (folder && fstat(folder.number(), &status) == 0 && status.st_uid == geteuid() &&
        flock(folder.number(), LOCK_EX | LOCK_NB) == 0) {
      std::error_code ignored;
      fs::remove_all(it->path(), ignored);
    }
  }
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  llvm::SmallString<128> system_folder;
  llvm::sys::path::system_temp_directory(true, system_folder);
  const fs::path parent = fs::absolute(system_folder.c_str());
  static std::once_flag swept;
  std::call_once(swept, remove_abandoned, parent);
  // Until it is locked, another process may take it for abandoned.
  do {
    if (lock_ >= 0) close(lock_);
    std::string name = parent / fmt::format("{}{}", kPrefix, kRandomPart);
    if (mkdtemp(name.data()) == nullptr)
      throw Error(fmt::format("cannot create a temporary folder: {}", std::strerror(errno)));
    path_ = name;
    lock_ = open_folder(path_);
    flock(lock_, LOCK_SH);
  } while (!fs::exists(path_));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  close(lock_);
}

}  // namespace opferry
