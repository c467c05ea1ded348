#pragma once

// A run may be killed, or the disk fill up, half way through; and an editor, or another run, may
// write the same files meanwhile.

#include <filesystem>
#include <span>
#include <vector>

#include "opferry/sync.h"
#include "tools/file_writing.h"
#include "tools/journal.h"

namespace opferry::cli {

/// Writes files beside their destinations, and moves them into place only once all are complete.
/// A failure until then leaves all as they were. After a kill each file is whole, and the next run
/// makes the remaining moves. Members throw Error.
class StagedWrites {
 public:
  /// Creates the folder `root`, and waits until no other run is writing to it.
  explicit StagedWrites(std::filesystem::path root);
  StagedWrites(const StagedWrites&) = delete;
  StagedWrites& operator=(const StagedWrites&) = delete;
  ~StagedWrites();

  /// Whether a run was killed while it moved files into `root`.
  static bool was_interrupted(const std::filesystem::path& root);

  struct Result {
    std::vector<std::filesystem::path> written;
    std::vector<std::filesystem::path> removed;
    /// Files that were not as a step expected. Those steps were left out, also from the record.
    std::vector<std::filesystem::path> changed_meanwhile;
  };

  /// Cleans up after a killed run, or finishes it. This must come before the folder is read.
  Result recover();
  void stage(std::span<const Step> steps);
  Result commit();

 private:
  void lock();
  void write_draft_of(const FileUpdate& update, const Move& move, DraftWriter& writer) const;
  bool is_undone(const Move& move) const;
  bool is_done(const Move& move) const;
  bool make(const Move& move) const;
  void finish_record(const JournalStep& step,
                     std::span<const std::filesystem::path> left_out) const;
  Result make_moves(bool is_abandoned);
  void clean_up(const std::filesystem::path& journal_file);

  std::filesystem::path root_;
  std::vector<std::filesystem::path> created_;  ///< The root and folders above it, innermost first.
  int lock_ = -1;
  Journal journal_;
  bool is_staging_ = false;
};

}  // namespace opferry::cli
