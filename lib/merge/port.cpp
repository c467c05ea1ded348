#include "lib/merge/port.h"

#include <llvm/ADT/STLExtras.h>
#include <unistd.h>

#include "lib/bundle/notice.h"
#include "lib/discover/discovery.h"
#include "lib/merge/renames.h"

namespace opferry {
namespace {

/// Whether `path` lies in a folder that a build fills, or in another port.
bool is_in_folder_apart(const fs::path& root, const fs::path& path) {
  if (is_within(path, "build") || is_within(path, "dist")) return true;
  for (fs::path up = path.parent_path(); !up.empty(); up = up.parent_path()) {
    if (is_file(root / up / "CMakeCache.txt") || is_file(root / up / kRecordFile)) return true;
  }
  return false;
}

}  // namespace

bool is_build_product(const fs::path& path) {
  return has_extension(path, {".pyc", ".o"}) || llvm::any_of(path, [](const fs::path& name) {
           return has_extension(name, {".egg-info", ".dist-info"}) ||
                  llvm::is_contained({"__pycache__", ".pytest_cache", ".eggs"}, name.native());
         });
}

bool is_unedited(const fs::path& path, const Version& current, const std::optional<Version>& base) {
  // `check --fix` brings the runtime up to date, and leaves the record alone.
  return (base && current.has_lines_of(*base)) ||
         (is_within(path, kRuntimeFolder) && current.is_text() &&
          is_unedited_runtime(*current.bytes));
}

Port::Port(fs::path root, std::vector<fs::path> inputs)
    : root_(std::move(root)), inputs_(std::move(inputs)), ignored_(root_) {
  std::erase_if(inputs_, [&](const fs::path& input) { return !is_within(input, root_); });
  if (std::optional<Record> record = Record::read(root_)) {
    has_record_ = true;
    record_ = std::move(*record);
    find_moves();
  }
}

void Port::find_moves() {
  for (auto& [path, entry] : record_.entries) {
    if (entry.moved_to.empty()) continue;
    if (!file(entry.moved_to) || !destinations_.insert(entry.moved_to).second)
      entry.moved_to.clear();
  }
  Tree went;
  for (const fs::path& path : llvm::make_first_range(record_.entries)) {
    // A check of one file must not have to read all the others.
    if (!is_destination(path) && !non_folder_above(root_, path) && is_file(root_ / path)) continue;
    // What Git ignores is missing from any clone, and the runtime must stay where it is.
    if (!current(path) && !ignores(path) && !is_within(path, kRuntimeFolder))
      went.emplace(path, base(path));
  }
  if (went.empty()) return;
  Tree came;
  for (const fs::path& path : own_files()) {
    if (const std::optional<Version>& version = file(path)) came.emplace(path, *version);
  }
  for (const auto& [from, to] : find_renames(went, came)) {
    record_.entries.at(from).moved_to = to;
    destinations_.insert(to);
  }
}

const std::optional<Version>& Port::file(const fs::path& path) const {
  const auto known = files_.find(path);
  return (known != files_.end() ? known : files_.emplace(path, version_at(root_, path)).first)
      ->second;
}

const fs::path& Port::place_of(const fs::path& path) const {
  const auto& [recorded, entry] = *record_.entries.find(path);
  return entry.moved_to.empty() ? recorded : entry.moved_to;
}

std::optional<Version> Port::current(const fs::path& path) const {
  const fs::path& place = place_of(path);
  return place == path && is_destination(path) ? std::nullopt : file(place);
}

Version Port::base(const fs::path& path) const {
  const RecordEntry& entry = record_.entries.at(path);
  Version version = {.kind = entry.kind, .digest = entry.digest};
  const std::optional<Version>& present = file(place_of(path));
  if (!present || !present->has_contents_of(version)) return recorded_version(root_, entry);
  version.bytes = present->bytes;
  return version;
}

std::vector<fs::path> Port::own_files() const {
  std::vector<fs::path> own;
  for (const fs::path& location : list_readable_files(root_)) {
    const fs::path path = location.lexically_relative(root_);
    const auto holds_it = [&](const fs::path& input) { return is_within(location, input); };
    if (!record_.entries.contains(path) && !is_destination(path) && !is_build_product(path) &&
        path.extension() != ".so" && !is_in_folder_apart(root_, path) &&
        llvm::none_of(inputs_, holds_it) &&
        (fs::is_symlink(location) || access(location.c_str(), R_OK) == 0)) {
      own.push_back(path);
    }
  }
  return own;
}

}  // namespace opferry
