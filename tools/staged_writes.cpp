#include "tools/staged_writes.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>
#include <utility>

#include "opferry/error.h"

namespace opferry::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& path, std::error_code error) {
  throw Error(fmt::format("cannot write '{}': {}", path.string(), error.message()));
}

/// Whether `path` is a plain file with exactly these contents and, if one is given, this mode.
bool holds(const fs::path& path, std::istream&& contents, std::optional<fs::perms> mode) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(path, ignored);
  if (!fs::is_regular_file(status) || status.permissions() != mode.value_or(status.permissions())) {
    return false;
  }
  std::ifstream existing(path, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  return existing && contents &&
         std::equal(Bytes(existing), Bytes(), Bytes(std::move(contents).rdbuf()), Bytes());
}

}  // namespace

StagedWrites::~StagedWrites() {
  std::error_code ignored;
  for (const Move& move : moves_) fs::remove(move.from, ignored);
}

fs::path StagedWrites::stage(const fs::path& destination) {
  std::error_code error;
  fs::create_directories(destination.parent_path(), error);
  if (error) fail(destination, error);
  if (fs::is_directory(fs::symlink_status(destination, error))) {
    fail(destination, std::make_error_code(std::errc::is_a_directory));
  }
  const fs::path staged =
      destination.parent_path() / fmt::format(".opferry-{}-{}.tmp", getpid(), moves_.size());
  fs::remove(staged, error);  // Left by a killed run that had this process id.
  return moves_.emplace_back(Move{staged, destination}).from;
}

void StagedWrites::write(const fs::path& destination, std::string_view bytes,
                         std::optional<fs::perms> mode) {
  if (holds(destination, std::istringstream(std::string(bytes)), mode)) return;
  const int file =
      open(stage(destination).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode ? 0600 : 0666);
  bool succeeded = file >= 0;
  while (succeeded && !bytes.empty()) {
    const ssize_t written = ::write(file, bytes.data(), bytes.size());
    succeeded = written > 0;
    if (succeeded) bytes.remove_prefix(written);
  }
  if (struct stat old = {}; succeeded && stat(destination.c_str(), &old) == 0) {
    std::ignore = fchown(file, old.st_uid, old.st_gid);  // Only root may give a file away.
  }
  succeeded =
      succeeded && (!mode || fchmod(file, static_cast<mode_t>(*mode)) == 0) && fsync(file) == 0;
  const std::error_code error(errno, std::generic_category());
  if (file >= 0) close(file);
  if (!succeeded) fail(destination, error);
}

void StagedWrites::copy(const fs::path& destination, const fs::path& source) {
  if (holds(destination, std::ifstream(source, std::ios::binary), fs::status(source).permissions()))
    return;
  std::error_code error;
  if (!fs::copy_file(source, stage(destination), error)) {
    throw Error(fmt::format("cannot copy '{}' to '{}': {}", source.string(), destination.string(),
                            error.message()));
  }
}

void StagedWrites::link(const fs::path& destination, const fs::path& target) {
  std::error_code error;
  if (fs::read_symlink(destination, error) == target) return;
  fs::create_symlink(target, stage(destination), error);
  if (error) fail(destination, error);
}

std::size_t StagedWrites::commit() {
  for (const Move& move : moves_) {
    std::error_code error;
    fs::rename(move.from, move.to, error);
    if (error) fail(move.to, error);
  }
  return std::exchange(moves_, {}).size();
}

}  // namespace opferry::cli
