#include "lib/merge/tree_merge.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "lib/base/codes.h"
#include "lib/bundle/notice.h"
#include "lib/merge/renames.h"
#include "lib/merge/text_merge.h"
#include "opferry/error.h"

namespace opferry {
namespace {

using enum FileOutcome::Kind;

/// Where markers cannot go, upstream's version is put beside the port's, under this ending.
constexpr const char* kBesideEnding = ".opferry-upstream";

/// A name that is near the longest that there can be is cut short for it.
std::string with_ending(const fs::path& path, const char* ending) {
  constexpr std::size_t kLongestStem = 230;
  return path.parent_path() / (path.filename().native().substr(0, kLongestStem) + ending);
}

/// One file through a sync. Each version may be missing.
struct Track {
  fs::path recorded;  ///< Its path in the record.
  fs::path path;      ///< In the new output.
  fs::path place;     ///< In the port.
  std::optional<Version> base;
  std::optional<Version> ours;
  const Version* theirs = nullptr;

  bool is_unchanged_upstream() const { return base && theirs->has_contents_of(*base); }
  /// It follows a rename, unless its owner has chosen a place for it.
  const fs::path& destination() const { return place == recorded ? path : place; }
};

/// `contents` with the port's mode, and with upstream's change to whether it may be run.
Version with_merged_mode(Version contents, const Track& track) {
  if (contents.is_link() || !track.ours->mode) return contents;
  const bool is_upstreams = !track.base || track.base->kind != track.theirs->kind;
  contents.kind = is_upstreams ? track.theirs->kind : track.ours->kind;
  contents.mode = track.ours->mode;
  if (contents.kind == track.ours->kind) return contents;
  const auto bits = static_cast<unsigned>(*contents.mode);
  const bool may_run = contents.kind == Version::Kind::kExecutable;
  contents.mode =
      static_cast<fs::perms>(may_run ? bits | 0100U | ((bits & 0444U) >> 2U) : bits & ~0111U);
  return contents;
}

class Merger {
 public:
  Merger(const Port& port, const Incoming& incoming) : port_(port), incoming_(incoming) {}

  TreeMerge run() && {
    merge_.record = port_.record();
    const std::map<fs::path, fs::path> renames = upstream_renames();
    // In this order, each step finds the room that it needs.
    for (const fs::path& path : incoming_.deleted) {
      if (!renames.contains(path)) drop(track_of(path, {}));
    }
    std::set<fs::path> arrived;
    for (const auto& [from, to] : renames) {
      sync(track_of(from, to));
      arrived.insert(to);
    }
    for (const fs::path& path : llvm::make_first_range(incoming_.output)) {
      if (!arrived.contains(path)) sync(track_of(is_recorded(path) ? path : "", path));
    }
    return std::move(merge_);
  }

 private:
  bool is_recorded(const fs::path& path) const { return port_.record().entries.contains(path); }

  Track track_of(const fs::path& recorded, const fs::path& path) const {
    Track track = {.recorded = recorded, .path = path};
    if (!path.empty()) track.theirs = &incoming_.output.at(path);
    if (is_recorded(recorded)) {
      track.place = port_.place_of(recorded);
      track.base = port_.base(recorded);
      track.ours = port_.current(recorded);
    } else {
      track.place = recorded.empty() ? path : recorded;
      if (!port_.is_destination(track.place)) track.ours = port_.file(track.place);
    }
    return track;
  }

  std::map<fs::path, fs::path> upstream_renames() const {
    Tree went;
    for (const fs::path& path : incoming_.deleted) {
      if (is_recorded(path) && !is_within(path, kRuntimeFolder))
        went.emplace(path, port_.base(path));
    }
    if (went.empty()) return {};
    Tree came;
    for (const auto& [path, version] : incoming_.output) {
      if (!is_recorded(path) && !is_within(path, kRuntimeFolder)) came.emplace(path, version);
    }
    std::map<fs::path, fs::path> renames = find_renames(went, came);
    // A rename never replaces a file, unless the owner has made the same one.
    std::erase_if(renames, [&](const auto& rename) {
      const auto& [from, to] = rename;
      return port_.place_of(from) != to && !fingerprint(port_.root(), to).empty();
    });
    return renames;
  }

  /// What will keep a file from being put at `path`: a file or link above it, or a folder there.
  std::optional<fs::path> obstacle_to(const fs::path& path) const {
    if (std::optional<fs::path> above = non_folder_above(port_.root(), path))
      return vacated_.contains(*above) ? std::nullopt : above;
    const fs::file_status status = fs::symlink_status(port_.root() / path);
    if (!fs::is_directory(status))
      return fs::exists(status) && !vacated_.contains(path) ? std::optional(path) : std::nullopt;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(port_.root() / path)) {
      if (!fs::is_directory(entry.symlink_status()) &&
          !vacated_.contains(entry.path().lexically_relative(port_.root()))) {
        return path;
      }
    }
    return std::nullopt;
  }

  fs::path beside(const fs::path& place) const {
    const fs::path above = non_folder_above(port_.root(), place).value_or(place);
    return with_ending(above, kBesideEnding) + place.native().substr(above.native().size());
  }

  void add_step(const Track& track, std::vector<FileUpdate> updates) {
    for (const FileUpdate& update : updates) {
      if (update.action == FileUpdate::Action::kRemove) vacated_.insert(update.path);
    }
    std::vector<fs::path> entries = {track.recorded, track.path};
    std::erase(entries, fs::path());
    merge_.steps.push_back({std::move(updates), std::move(entries)});
  }

  void report(FileOutcome::Kind kind, const fs::path& path, const fs::path& other = {}) {
    merge_.outcomes.push_back({kind, path, other});
  }

  bool report_markers(const fs::path& place, const Version& file, const Version* base) {
    if (!file.is_text() || (base != nullptr && file.has_contents_of(*base))) return false;
    const std::vector<Finding> conflicts =
        find_conflicts(place, *file.bytes, base != nullptr ? base->bytes.value_or("") : "");
    if (!conflicts.empty()) report(kConflict, place);
    llvm::append_range(merge_.conflicts, conflicts);
    return !conflicts.empty();
  }

  void report_beside(const fs::path& place) {
    report(kConflict, place, beside(place));
    merge_.conflicts.push_back(
        {.file = place,
         .line = 1,
         .column = 1,
         .status = Status::kUnanalysed,
         .code = codes::kMergeConflict,
         .message = fmt::format("the port and upstream both changed this, and it cannot be merged "
                                "by lines; upstream's version is '{}'",
                                beside(place).string()),
         .hint = "move that into place or delete it, and run opferry again"});
  }

  /// A file in conflict is left alone, with its entry, until its owner has dealt with it.
  bool is_still_in_conflict(const Track& track) {
    if (!port_.has_record()) return false;
    if (port_.file(beside(track.place))) {
      report_beside(track.place);
      return true;
    }
    const Version* base = track.base ? &*track.base : track.theirs;
    return track.ours && report_markers(track.place, *track.ours, base);
  }

  void drop(const Track& track) {
    if (is_still_in_conflict(track)) return;
    if (track.ours && is_unedited(track.recorded, *track.ours, track.base)) {
      add_step(track, {track.ours->remove_from(track.place)});
      report(kRemoved, track.place);
    } else if (track.ours && track.base && !is_build_product(track.recorded)) {
      merge_.record.entries.at(track.recorded).is_gone = true;
      return report(kKept, track.place);
    }
    merge_.record.entries.erase(track.recorded);
  }

  void sync(const Track& track) {
    const bool is_restored =
        incoming_.restored.contains(track.path) || incoming_.restored.contains(track.place);
    if (!is_restored && is_still_in_conflict(track)) return;
    merge_.record.entries.erase(track.recorded);
    merge_.record.entries[track.path] = {
        .kind = track.theirs->kind,
        .digest = track.theirs->digest,
        .has_text = track.theirs->is_text() && !incoming_.opaque.contains(track.path),
        .moved_to = track.destination() == track.path ? "" : track.destination()};
    if (!track.ours) return create(track, is_restored);
    if (is_restored || !port_.has_record()) return replace(track);
    merge(track);
  }

  /// Whether a file that the port lacks was deleted on purpose.
  bool was_deleted(const Track& track) const {
    return track.base && !port_.record().entries.at(track.recorded).is_gone &&
           !is_within(track.path, kRuntimeFolder) && !port_.ignores(track.recorded);
  }

  void create(const Track& track, bool is_restored) {
    const fs::path& path = track.path;
    const std::optional<fs::path> obstacle = obstacle_to(path);
    if (!is_restored && (obstacle ? track.is_unchanged_upstream() : was_deleted(track))) {
      merge_.edited[path] = std::nullopt;
      return report(kLeftOut, path);
    }
    std::vector<FileUpdate> updates;
    if (obstacle) {
      if (port_.has_record() && !is_restored) return put_beside(track);
      const std::optional<Version>& file = port_.file(*obstacle);
      if (!file) {
        throw Error(fmt::format("cannot write '{}': something that is no file is in the way",
                                (port_.root() / path).string()));
      }
      updates = {save(*obstacle, *file), file->remove_from(*obstacle)};
    }
    updates.push_back(track.theirs->put_at(path, {}));
    add_step(track, std::move(updates));
    report(kAdded, path);
  }

  FileUpdate save(const fs::path& path, const Version& file) {
    const std::string first = with_ending(kSavedFolder / path, ".orig");
    if (const auto obstacle = non_folder_above(port_.root(), first)) {
      throw Error(fmt::format("cannot save '{}': '{}' is no folder", path.string(),
                              (port_.root() / *obstacle).string()));
    }
    fs::path copy = first;
    for (int number = 2; !fingerprint(port_.root(), copy).empty(); ++number)
      copy = fmt::format("{}.{}", first, number);
    report(kSaved, path, copy);
    return file.put_at(copy, {});
  }

  /// With no base to merge from, the output wins.
  void replace(const Track& track) {
    const Version& ours = *track.ours;
    if (ours.has_contents_of(*track.theirs) || is_unedited(track.path, ours, track.base))
      return put(track, *track.theirs, kUpdated);
    if (is_build_product(track.path)) return put(track, ours, kUpdated);
    put(track, *track.theirs, kSaved, {save(track.place, ours)});
  }

  void merge(const Track& track) {
    const Version& ours = *track.ours;
    const Version& theirs = *track.theirs;
    const auto take = [&](const Version& contents, FileOutcome::Kind kind) {
      put(track, with_merged_mode(contents, track), kind);
    };
    if (track.base && ours.has_contents_of(*track.base)) return take(theirs, kUpdated);
    if (ours.has_lines_of(theirs)) return take(ours, kUpdated);
    if (is_unedited(track.path, ours, {})) return take(theirs, kUpdated);
    if (track.is_unchanged_upstream() || is_build_product(track.path)) {
      if (ours.is_text()) merge_.edited[track.path] = ours.bytes;
      return take(ours, kUpdated);
    }
    if (!ours.is_text() || !theirs.is_text()) return put_beside(track);

    std::string base = base_text(track);
    std::string own = *ours.bytes;
    if (is_within(track.path, kRuntimeFolder)) {
      base = with_checksum_of(*theirs.bytes, std::move(base));
      own = with_checksum_of(*theirs.bytes, std::move(own));
    }
    MergedText merged = merge_text(track.place, std::move(base), std::move(own), *theirs.bytes);
    const Version result = Version::of_bytes(std::move(merged.text), {});
    if (merged.is_clean) {
      merge_.edited[track.path] = result.bytes;
      return take(result, is_unedited(track.path, ours, track.base) ? kUpdated : kMerged);
    }
    report_markers(track.destination(), result, &theirs);
    take(result, kConflict);
  }

  /// Against an empty base, every difference is a conflict, so nothing is lost.
  std::string base_text(const Track& track) {
    if (track.base && track.base->is_text()) return *track.base->bytes;
    if (track.base && port_.record().entries.at(track.recorded).has_text) {
      merge_.notes.push_back(fmt::format(
          "the record's copy of '{}' is missing or damaged, so each difference is a conflict",
          track.recorded.string()));
    }
    return "";
  }

  /// Makes `result` the track's file, after `updates`. Saves and conflicts are reported already.
  void put(const Track& track, const Version& result, FileOutcome::Kind kind,
           std::vector<FileUpdate> updates = {}) {
    const fs::path& destination = track.destination();
    const bool changes = result.fingerprint() != track.ours->fingerprint();
    if (destination != track.place) {
      updates.push_back(result.put_at(destination, {}));
      updates.push_back(track.ours->remove_from(track.place));
      report(kRenamed, destination, track.place);
    } else if (changes) {
      updates.push_back(result.put_at(destination, track.ours));
    }
    if (changes && (kind == kUpdated || kind == kMerged)) report(kind, destination);
    if (!updates.empty()) add_step(track, std::move(updates));
  }

  void put_beside(const Track& track) {
    const fs::path copy = beside(track.destination());
    if (obstacle_to(copy)) {
      throw Error(fmt::format("cannot write '{}': something is in the way",
                              (port_.root() / copy).string()));
    }
    std::vector<FileUpdate> updates = {track.theirs->put_at(copy, {})};
    if (track.ours) {
      put(track, *track.ours, kConflict, std::move(updates));
    } else {
      add_step(track, std::move(updates));
    }
    report_beside(track.destination());
  }

  const Port& port_;
  const Incoming& incoming_;
  TreeMerge merge_;
  std::set<fs::path> vacated_;  ///< By the steps so far.
};

}  // namespace

TreeMerge merge_trees(const Port& port, const Incoming& incoming) {
  return Merger(port, incoming).run();
}

}  // namespace opferry
