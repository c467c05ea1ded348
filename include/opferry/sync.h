#pragma once

// A port outlives many releases of its upstream, and people edit it. These functions work out how
// to bring a conversion to the disk without losing a line of theirs. Like the rest, none writes.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "opferry/convert.h"

namespace opferry {

/// The folder, at a port's root, that holds its record and the files that were saved.
inline constexpr std::string_view kRecordFolder = ".opferry";
inline constexpr std::string_view kRecordFile = ".opferry/record";
inline constexpr std::string_view kSavedFolder = ".opferry/saved";

/// Stands for what is at `path` below `root`, and changes whenever that does. It is empty if the
/// place is free. No link is followed, also not on the way there. Throws Error.
std::string fingerprint(const std::filesystem::path& root, const std::filesystem::path& path);

/// Whether opferry may write to this path of a project: it stays inside, and out of Git's folder.
bool is_safe_path(const std::filesystem::path& path);

struct FileUpdate {
  enum class Action : std::uint8_t { kWrite, kCopy, kLink, kRemove };

  std::filesystem::path path;  ///< From the root.
  Action action = Action::kWrite;
  std::string content;  ///< The bytes, the file to copy, or the link's target.
  std::optional<std::filesystem::perms> mode;  ///< Absent for the usual one.
  std::string before;                          ///< The fingerprint that the update was planned for.
  std::string after;                           ///< The one that it leaves.
};

/// Updates to make in order, and only if each finds what it was planned for.
struct Step {
  std::vector<FileUpdate> updates;
  std::vector<std::filesystem::path> entries;  ///< Those of the record that depend on this step.
};

/// What a sync does about one file.
struct FileOutcome {
  enum class Kind : std::uint8_t {
    kAdded,
    kUpdated,
    kRenamed,  ///< From `other`.
    kMerged,
    kRemoved,
    kKept,      ///< Upstream deleted it, but it was edited.
    kLeftOut,   ///< Upstream has it, but it was deleted from the port.
    kSaved,     ///< Replaced, after a copy was put at `other`.
    kConflict,  ///< With markers, or with upstream's version at `other`.
  };

  Kind kind = Kind::kAdded;
  std::filesystem::path path;
  std::filesystem::path other;
};

struct Sync {
  std::filesystem::path port;
  bool is_first = false;  ///< The port had no record.
  /// Uses that were ported by hand count as converted. Conflicts name the port's files and lines.
  Conversion conversion;
  std::vector<FileOutcome> outcomes;  ///< By kind and path.
  std::vector<Step> steps;            ///< If the record changes, that is the last.
};

/// The three-way merge of the conversion that `port` records, `conversion`, and the port's files.
/// `port` is a real path, and need not exist. The paths in `restored`, from its root, lose their
/// edits and are saved. Throws Error.
Sync plan_sync(Conversion conversion, const Options& options, const std::filesystem::path& port,
               std::span<const std::filesystem::path> restored = {});

/// If `inputs` are only a part of what `port` was made from, the root of the whole.
std::optional<std::filesystem::path> find_upstream_root(
    const std::vector<std::filesystem::path>& inputs, const std::filesystem::path& port);

/// The record for a sync that left out some steps: `next`, but with `entries` as in `previous`.
std::string amend_record(std::string_view previous, std::string_view next,
                         std::span<const std::filesystem::path> entries);

/// The step that makes `change` to the file at `path` below `root`, and keeps its mode.
Step step_in_place(const FileChange& change, const std::filesystem::path& root,
                   const std::filesystem::path& path);

/// A patch for `git apply`.
struct Patch {
  std::string text;
  std::vector<std::filesystem::path> left_out;  ///< Links, and files that are binary or very large.
};

/// What a sync would do to the port, without its record.
Patch preview(const Sync& sync);

/// What turns the conversion that `port` records into the port as it is. Throws Error.
Patch own_edits(const std::filesystem::path& port);

/// A line for each outcome. Unless `in_full`, long lists that need no attention are cut short.
std::string format_outcomes(const Sync& sync, bool in_full);

/// The JSON report of its conversion, with the outcomes.
std::string format_sync_json(const Sync& sync);

}  // namespace opferry
