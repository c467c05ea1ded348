#pragma once

// A run may be killed, or the disk fill up, half way through.

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace opferry::cli {

/// Writes files beside their destinations, and moves them into place only once all are complete.
/// A kill at any moment leaves each file whole, and a failure leaves all of them as they were.
class StagedWrites {
 public:
  StagedWrites() = default;
  StagedWrites(const StagedWrites&) = delete;
  StagedWrites& operator=(const StagedWrites&) = delete;
  ~StagedWrites();

  /// Without a `mode`, a new file gets the usual one. A destination that is already right is left
  /// untouched, so that builds stay incremental. These throw Error.
  void write(const std::filesystem::path& destination, std::string_view bytes,
             std::optional<std::filesystem::perms> mode);
  void copy(const std::filesystem::path& destination, const std::filesystem::path& source);
  void link(const std::filesystem::path& destination, const std::filesystem::path& target);

  /// Returns how many files were replaced or created.
  std::size_t commit();

 private:
  std::filesystem::path stage(const std::filesystem::path& destination);

  struct Move {
    std::filesystem::path from;
    std::filesystem::path to;
  };
  std::vector<Move> moves_;
};

}  // namespace opferry::cli
