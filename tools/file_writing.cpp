#include "tools/file_writing.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "opferry/error.h"

namespace opferry::cli {
namespace {

namespace fs = std::filesystem;

struct DraftName {
  pid_t process = 0;
  std::string label;
};

std::optional<DraftName> read_draft_name(llvm::StringRef name) {
  unsigned process = 0;
  if (!name.consume_front(".opferry-") || name.consumeInteger(10, process) ||
      !name.consume_front("-") || !name.consume_back(".tmp")) {
    return std::nullopt;
  }
  return DraftName{static_cast<pid_t>(process), name.str()};
}

std::error_code last_error() { return {errno, std::generic_category()}; }

}  // namespace

void fail_to_write(const fs::path& path, std::error_code error) {
  throw Error(fmt::format("cannot write '{}': {}", path.string(), error.message()));
}

DraftWriter::~DraftWriter() {
  for (const OpenDraft& draft : unflushed_) {
    close(draft.file);
    unlink(draft.path.c_str());
  }
}

void DraftWriter::write(const fs::path& path, std::string_view bytes, std::optional<fs::perms> mode,
                        const fs::path& destination) {
  constexpr std::size_t kMostOpenFiles = 64;
  if (unflushed_.size() == kMostOpenFiles) flush();
  unlink(path.c_str());  // Left by a killed run that had this process id.
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode ? 0600 : 0666);
  if (file < 0) fail_to_write(destination, last_error());
  unflushed_.push_back({file, path, destination});
  while (!bytes.empty()) {
    const ssize_t written = ::write(file, bytes.data(), bytes.size());
    if (written <= 0) fail_to_write(destination, last_error());
    bytes.remove_prefix(written);
  }
  if (struct stat old = {}; lstat(destination.c_str(), &old) == 0) {
    std::ignore = fchown(file, old.st_uid, old.st_gid);  // Only root may give a file away.
  }
  if (mode && fchmod(file, static_cast<mode_t>(*mode)) != 0)
    fail_to_write(destination, last_error());
}

void DraftWriter::flush() {
  // This only starts the writing, of all files together. What fails, fsync reports.
  for (const OpenDraft& draft : unflushed_)
    sync_file_range(draft.file, 0, 0, SYNC_FILE_RANGE_WRITE);
  for (; !unflushed_.empty(); unflushed_.pop_back()) {
    const OpenDraft& draft = unflushed_.back();
    if (fsync(draft.file) != 0) fail_to_write(draft.destination, last_error());
    close(draft.file);
  }
}

void write_draft(const fs::path& path, std::string_view bytes, std::optional<fs::perms> mode,
                 const fs::path& destination) {
  DraftWriter writer;
  writer.write(path, bytes, mode, destination);
  writer.flush();
}

void replace_file(const fs::path& path, std::string_view bytes) {
  constexpr std::string_view kLabel = "whole";
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) fail_to_write(path, error);
  remove_abandoned_drafts(path.parent_path(), kLabel);
  const fs::path draft = path.parent_path() / draft_name(kLabel);
  write_draft(draft, bytes,
              fs::exists(path) ? std::optional(fs::status(path).permissions()) : std::nullopt,
              path);
  fs::rename(draft, path, error);
  if (!error) return;
  unlink(draft.c_str());
  fail_to_write(path, error);
}

fs::path draft_name(std::string_view label) {
  return fmt::format(".opferry-{}-{}.tmp", getpid(), label);
}

bool is_draft_name(const fs::path& name) { return read_draft_name(name.native()).has_value(); }

void remove_abandoned_drafts(const fs::path& folder, std::string_view label) {
  std::error_code error;
  for (fs::directory_iterator it(folder, error), end; !error && it != end; it.increment(error)) {
    const std::optional<DraftName> name = read_draft_name(it->path().filename().native());
    if (name && (label.empty() || name->label == label) &&
        (name->process == getpid() || (kill(name->process, 0) != 0 && errno == ESRCH))) {
      unlink(it->path().c_str());
    }
  }
}

std::optional<std::string> contents_of(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

}  // namespace opferry::cli
