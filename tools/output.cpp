#include "tools/output.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <ctime>
#include <map>
#include <set>
#include <utility>

#include "opferry/error.h"
#include "tools/file_writing.h"
#include "tools/staged_writes.h"

namespace opferry::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kMostAttempts = 5;

[[noreturn]] void refuse_overwrite(const fs::path& output, const fs::path& input) {
  throw Error(fmt::format(
      "the output folder '{}' would overwrite the input '{}'; choose another, or use --in-place",
      output.string(), input.string()));
}

[[noreturn]] void give_up_on(const fs::path& file) {
  throw Error(fmt::format("'{}' keeps changing, so it was left as it is; run opferry again",
                          file.string()));
}

bool holds_drafts(const fs::path& folder) {
  return std::ranges::any_of(fs::directory_iterator(folder), [](const fs::directory_entry& entry) {
    return entry.path().filename().native().starts_with(".opferry-");
  });
}

/// For drafts that no journal names, such as those of an earlier release.
void sweep(const fs::path& root, const Conversion& conversion) {
  std::set<fs::path> folders = {root, root / kRecordFolder};
  const auto add = [&](const fs::path& file) { folders.insert((root / file).parent_path()); };
  std::ranges::for_each(conversion.files, add);
  std::ranges::for_each(conversion.changes, add, &FileChange::path);
  for (const fs::path& folder : folders) {
    std::error_code missing;
    if (fs::canonical(folder, missing) == folder) remove_abandoned_drafts(folder);
  }
}

/// Tells which files were saved since a conversion began, even if that read them more than once.
class SaveWatch {
 public:
  void start() { clock_gettime(CLOCK_REALTIME_COARSE, &start_); }

  /// A file's clock may run ahead of ours, so each of its times counts only once.
  bool saw_save(const fs::path& file) {
    struct stat status = {};
    if (stat(file.c_str(), &status) != 0) return false;
    const std::pair time(status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    return time >= std::pair(start_.tv_sec, start_.tv_nsec) &&
           std::exchange(seen_[file], time) != time;
  }

 private:
  timespec start_ = {};
  std::map<fs::path, std::pair<std::time_t, long>> seen_;
};

/// By the folder to lock. Links stay links, and one that was named may lead out of the project.
std::map<fs::path, std::vector<Step>> steps_in_place(const Conversion& conversion) {
  std::map<fs::path, std::vector<Step>> steps;
  std::set<fs::path> seen;
  for (const FileChange& change : conversion.changes) {
    const fs::path file = fs::weakly_canonical(conversion.root / change.path);
    if (change.before == change.after || !seen.insert(file).second) continue;
    const bool is_inside = is_within(file, conversion.root);
    if (!is_inside && is_within(change.path, kRuntimeFolder)) {
      throw Error(fmt::format("cannot write '{}': a link leads out of the project",
                              (conversion.root / change.path).string()));
    }
    const fs::path root = is_inside ? conversion.root : file.parent_path();
    const fs::path path = file.lexically_relative(root);
    if (!change.before && !fingerprint(root, path).empty() && !fs::is_regular_file(root / path))
      throw Error(fmt::format("cannot write '{}': something is in the way", file.string()));
    steps[root].push_back(step_in_place(change, root, path));
  }
  return steps;
}

/// The last of the files that are no longer what was converted, if there is one.
std::optional<fs::path> find_stale(const fs::path& root, std::span<const Step> steps,
                                   SaveWatch& watch) {
  std::optional<fs::path> stale;
  for (const Step& step : steps) {
    const FileUpdate& update = step.updates.front();
    if (watch.saw_save(root / update.path) || fingerprint(root, update.path) != update.before)
      stale = root / update.path;
  }
  return stale;
}

}  // namespace

fs::path check_output_folder(const fs::path& output, const std::vector<fs::path>& inputs) {
  fs::path folder = fs::weakly_canonical(fs::absolute(output));
  if (!folder.has_filename()) folder = folder.parent_path();
  if (!fs::exists(folder)) return folder;
  if (!fs::is_directory(folder))
    throw Error(fmt::format("the output '{}' is not a folder", output.string()));
  // Within the input, only an earlier output may be written over.
  const bool is_spare = fs::is_empty(folder) || fs::exists(folder / kRuntimeFolder) ||
                        fs::exists(folder / kRecordFolder) || holds_drafts(folder);
  for (const fs::path& input : inputs) {
    const fs::path real = fs::weakly_canonical(fs::absolute(input));
    std::error_code ignored;
    if (fs::equivalent(real, folder, ignored) || (is_within(folder, real) && !is_spare)) {
      refuse_overwrite(output, input);
    }
  }
  return folder;
}

void check_spares_input(const Sync& sync) {
  const Conversion& conversion = sync.conversion;
  if (is_within(sync.port, conversion.root) && sync.port != conversion.root) return;
  const std::set<fs::path> inputs(conversion.files.begin(), conversion.files.end());
  const auto check = [&](const fs::path& path) {
    const fs::path file = sync.port / path;
    const bool is_input =
        sync.port == conversion.root ? inputs.contains(path) : is_within(file, conversion.root);
    if (is_input) refuse_overwrite(sync.port, file);
  };
  std::ranges::for_each(conversion.files, check);
  for (const Step& step : sync.steps) std::ranges::for_each(step.updates, check, &FileUpdate::path);
}

void check_is_settled(const fs::path& port) {
  if (!StagedWrites::was_interrupted(port)) return;
  throw Error(fmt::format("a run that was writing to '{}' has not finished; convert into it again",
                          port.string()));
}

WrittenSync write_sync(const fs::path& port, const std::function<Sync()>& plan,
                       const std::function<void(const Sync&)>& announce) {
  StagedWrites writes(port);
  std::set<fs::path> written;
  std::vector<std::string> notes;
  const auto tally = [&](const StagedWrites::Result& result) {
    std::ranges::copy_if(result.written, std::inserter(written, written.end()),
                         [](const fs::path& path) { return !is_within(path, kRecordFolder); });
  };
  const StagedWrites::Result recovered = writes.recover();
  tally(recovered);
  if (!recovered.written.empty())
    notes.emplace_back("a run that was interrupted has been finished");
  for (const fs::path& path : recovered.written) {
    if (is_within(path, kSavedFolder)) notes.push_back("that run saved a file as " + path.string());
  }

  std::vector<FileOutcome> earlier;
  for (int attempt = 1;; ++attempt) {
    Sync sync = plan();
    std::ranges::copy(notes, std::back_inserter(sync.conversion.notes));
    std::ranges::copy_if(earlier, std::back_inserter(sync.outcomes), [&](const FileOutcome& old) {
      return std::ranges::count(sync.outcomes, old.path, &FileOutcome::path) == 0 ||
             old.kind == FileOutcome::Kind::kSaved;
    });
    std::ranges::stable_sort(sync.outcomes, {}, &FileOutcome::kind);
    sweep(port, sync.conversion);
    writes.stage(sync.steps);
    announce(sync);
    const StagedWrites::Result result = writes.commit();
    tally(result);
    if (result.changed_meanwhile.empty()) return {std::move(sync), written.size()};
    if (attempt == kMostAttempts) give_up_on(port / result.changed_meanwhile.front());
    earlier = std::move(sync.outcomes);
    std::erase_if(earlier, [&](const FileOutcome& outcome) {
      return std::ranges::count(result.changed_meanwhile, outcome.path) > 0;
    });
  }
}

WrittenInPlace write_in_place(const std::function<Conversion()>& convert) {
  SaveWatch watch;
  std::size_t written = 0;
  for (int attempt = 1;; ++attempt) {
    watch.start();
    Conversion conversion = convert();
    std::map<fs::path, std::vector<Step>> by_root = steps_in_place(conversion);
    by_root.try_emplace(conversion.root);
    std::optional<fs::path> stale;
    for (const auto& [root, steps] : by_root) {
      StagedWrites writes(root);
      if (const StagedWrites::Result recovered = writes.recover(); !recovered.written.empty()) {
        written += recovered.written.size();
        stale = root / recovered.written.front();
      }
      if (root == conversion.root) sweep(root, conversion);
      if (!stale) writes.stage(steps);
      if (!stale) stale = find_stale(root, steps, watch);
      if (stale) break;
      const StagedWrites::Result result = writes.commit();
      written += result.written.size();
      if (!result.changed_meanwhile.empty()) stale = root / result.changed_meanwhile.front();
    }
    if (!stale) return {std::move(conversion), written};
    if (attempt == kMostAttempts) give_up_on(*stale);
  }
}

std::string files_written(std::size_t count) {
  return fmt::format("{} file{} written\n", count, count == 1 ? "" : "s");
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

}  // namespace opferry::cli
