#include "tools/staged_writes.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "opferry/error.h"
#include "tools/file_writing.h"

namespace opferry::cli {
namespace {

namespace fs = std::filesystem;

/// The journal has the first name while drafts are written, and the second while they are moved.
constexpr const char* kStaging = ".opferry-staging.tmp";
constexpr const char* kMoving = ".opferry-moving.tmp";

[[noreturn]] void fail(const fs::path& path) {
  fail_to_write(path, {errno, std::generic_category()});
}

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

/// As much of the way to `path` as is real folders.
fs::path existing_folder_above(const fs::path& root, const fs::path& path) {
  fs::path folder;
  for (const fs::path& name : path.parent_path()) {
    if (!fs::is_directory(fs::symlink_status(root / folder / name))) break;
    folder /= name;
  }
  return folder;
}

/// Does nothing to a folder that holds a file.
void remove_empty_folders(const fs::path& folder) {
  if (!fs::is_directory(fs::symlink_status(folder))) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder))
    remove_empty_folders(entry);
  rmdir(folder.c_str());
}

/// Not every file system knows these `flags`, and a plain rename is the nearest thing.
bool rename_with(unsigned flags, const fs::path& from, const fs::path& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), flags) == 0) return true;
  return (errno == EINVAL || errno == ENOSYS || errno == EOPNOTSUPP) &&
         rename(from.c_str(), to.c_str()) == 0;
}

bool writes_record(const JournalStep& step) {
  return !step.moves.empty() && step.moves.front().path == kRecordFile;
}

}  // namespace

StagedWrites::StagedWrites(fs::path root) : root_(std::move(root)) { lock(); }

StagedWrites::~StagedWrites() {
  try {
    if (is_staging_) clean_up(kStaging);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next run tries again.
  }
  for (const fs::path& folder : created_) rmdir(folder.c_str());
  close(lock_);
}

void StagedWrites::lock() {
  // A run that fails removes the folder that it made, for which this one may have been waiting.
  struct stat status = {};
  do {
    if (lock_ >= 0) close(lock_);
    for (fs::path up = root_; !is_there(up); up = up.parent_path()) created_.push_back(up);
    std::error_code error;
    fs::create_directories(root_, error);
    if (error) fail_to_write(root_, error);
    lock_ = open(root_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock_ < 0) fail(root_);
    flock(lock_,
          LOCK_EX);  // Where folders cannot be locked, the fingerprints still guard each file.
  } while (fstat(lock_, &status) == 0 && status.st_nlink == 0 && !is_there(root_));
}

bool StagedWrites::was_interrupted(const fs::path& root) { return is_there(root / kMoving); }

StagedWrites::Result StagedWrites::recover() {
  if (const std::optional<std::string> text = contents_of(root_ / kStaging)) {
    journal_ = parse_journal(*text);
    clean_up(kStaging);
  }
  const std::optional<std::string> text = contents_of(root_ / kMoving);
  if (!text) return {};
  journal_ = parse_journal(*text);
  // Its owner may have gone back to an earlier state, or to another branch.
  const bool is_abandoned = std::ranges::any_of(journal_, [&](const JournalStep& step) {
    return std::ranges::any_of(step.moves, [&](const Move& move) { return is_undone(move); }) ||
           (writes_record(step) && fingerprint(root_, kRecordFile) != step.moves.front().before);
  });
  return make_moves(is_abandoned);
}

void StagedWrites::stage(std::span<const Step> steps) {
  std::size_t count = 0;
  for (const Step& step : steps) {
    JournalStep& noted = journal_.emplace_back(JournalStep{.entries = step.entries});
    for (const FileUpdate& update : step.updates) {
      const fs::path folder = existing_folder_above(root_, update.path);
      noted.moves.push_back(
          {update.path, folder / draft_name(std::to_string(count++)), update.before, update.after});
    }
  }
  if (journal_.empty()) return;
  write_draft(root_ / kStaging, format_journal(journal_), {}, root_);
  is_staging_ = true;
  DraftWriter writer;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    for (std::size_t j = 0; j < steps[i].updates.size(); ++j)
      write_draft_of(steps[i].updates[j], journal_[i].moves[j], writer);
  }
  writer.flush();
}

void StagedWrites::write_draft_of(const FileUpdate& update, const Move& move,
                                  DraftWriter& writer) const {
  const fs::path draft = root_ / move.draft;
  const fs::path destination = root_ / move.path;
  std::error_code error;
  unlink(draft.c_str());
  switch (update.action) {
    case FileUpdate::Action::kWrite:
      return writer.write(draft, update.content, update.mode, destination);
    case FileUpdate::Action::kLink:
      fs::create_symlink(update.content, draft, error);
      break;
    case FileUpdate::Action::kCopy:
      if (fs::copy_file(update.content, draft, error) && update.mode)
        fs::permissions(draft, *update.mode, error);
      if (!error && fingerprint(root_, move.draft) != move.after)
        throw Error(fmt::format("'{}' changed while it was being copied", update.content));
      break;
    case FileUpdate::Action::kRemove:
      if (access(draft.parent_path().c_str(), W_OK) != 0) fail(destination);
  }
  if (error) fail_to_write(destination, error);
}

StagedWrites::Result StagedWrites::commit() {
  created_.clear();
  if (journal_.empty()) return {};
  if (rename((root_ / kStaging).c_str(), (root_ / kMoving).c_str()) != 0) fail(root_);
  is_staging_ = false;
  try {
    return make_moves(false);
  } catch (const Error& error) {
    throw Error(
        fmt::format("{}; some files were written, and the next run will finish", error.what()));
  }
}

bool StagedWrites::is_undone(const Move& move) const {
  return !move.after.empty() && fingerprint(root_, move.draft) != move.after &&
         fingerprint(root_, move.path) == move.before;
}

/// A file may have been edited since it was moved into place, which then used up its draft.
bool StagedWrites::is_done(const Move& move) const {
  const std::string now = fingerprint(root_, move.path);
  if (move.after.empty()) {
    return now.empty() || existing_folder_above(root_, move.path) != move.path.parent_path() ||
           fs::is_directory(fs::symlink_status(root_ / move.path));
  }
  return now == move.after || (now != move.before && fingerprint(root_, move.draft) != move.after);
}

/// The old file is swapped out and then looked at again, so that even a save in the last instant
/// is noticed, and put back.
bool StagedWrites::make(const Move& move) const {
  if (fingerprint(root_, move.path) != move.before) return false;
  const fs::path file = root_ / move.path;
  const fs::path draft = root_ / move.draft;
  if (existing_folder_above(root_, move.draft) != move.draft.parent_path()) return false;
  if (move.before.empty()) {
    std::error_code error;
    fs::create_directories(file.parent_path(), error);
    if (error) fail_to_write(file, error);
    remove_empty_folders(file);
    if (rename_with(RENAME_NOREPLACE, draft, file)) return true;
    if (errno != EEXIST) fail(file);
    return false;
  }
  const bool is_removal = move.after.empty();
  if (!(is_removal ? rename_with(0, file, draft) : rename_with(RENAME_EXCHANGE, draft, file))) {
    if (errno != ENOENT) fail(file);
    return false;
  }
  if (const std::string old = fingerprint(root_, move.draft); !old.empty() && old != move.before) {
    rename_with(is_removal ? RENAME_NOREPLACE : RENAME_EXCHANGE, draft, file);
    return false;
  }
  unlink(draft.c_str());
  return true;
}

void StagedWrites::finish_record(const JournalStep& step,
                                 std::span<const fs::path> left_out) const {
  const Move& move = step.moves.front();
  if (fingerprint(root_, move.path) != move.before || fingerprint(root_, move.draft) != move.after)
    return;
  replace_file(root_ / move.path,
               amend_record(contents_of(root_ / move.path).value_or(""),
                            contents_of(root_ / move.draft).value_or(""), left_out));
}

StagedWrites::Result StagedWrites::make_moves(bool is_abandoned) {
  Result result;
  std::vector<fs::path> left_out;
  for (const JournalStep& step : journal_) {
    if (writes_record(step) && (is_abandoned || !result.changed_meanwhile.empty())) {
      finish_record(step, left_out);
      continue;
    }
    // A file is not copied to its new name if it has changed under the old one.
    auto stale = std::ranges::find_if(step.moves, [&](const Move& move) {
      return move.after.empty() && !is_done(move) && fingerprint(root_, move.path) != move.before;
    });
    for (auto move = step.moves.begin(); stale == step.moves.end() && move != stale; ++move) {
      if (!is_done(*move) && (is_abandoned || !make(*move))) {
        stale = move;
        break;
      }
      (move->after.empty() ? result.removed : result.written).push_back(move->path);
    }
    if (stale == step.moves.end()) continue;
    result.changed_meanwhile.push_back(stale->path);
    left_out.insert(left_out.end(), step.entries.begin(), step.entries.end());
  }
  clean_up(kMoving);
  return result;
}

void StagedWrites::clean_up(const fs::path& journal_file) {
  const bool has_moved = journal_file == kMoving;
  std::vector<fs::path> emptied;
  for (const JournalStep& step : journal_) {
    for (const Move& move : step.moves) {
      if (has_moved && move.after.empty()) emptied.push_back(move.path.parent_path());
      if (existing_folder_above(root_, move.draft) != move.draft.parent_path()) continue;
      const std::string held = has_moved ? fingerprint(root_, move.draft) : "";
      const fs::path draft = root_ / move.draft;
      if (held.empty() || held == move.before || held == move.after) {
        unlink(draft.c_str());
        continue;
      }
      // A save that landed in the instant of a swap.
      const std::string name = draft.parent_path() / move.path.filename();
      for (int number = 1;
           !rename_with(RENAME_NOREPLACE, draft, fmt::format("{}.opferry-saved-{}", name, number));
           ++number) {
        if (errno != EEXIST) fail(name);
      }
    }
  }
  for (fs::path folder : emptied) {
    while (!folder.empty() && existing_folder_above(root_, folder) == folder.parent_path() &&
           rmdir((root_ / folder).c_str()) == 0) {
      folder = folder.parent_path();
    }
  }
  unlink((root_ / journal_file).c_str());
  journal_.clear();
}

}  // namespace opferry::cli
