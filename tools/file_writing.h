#pragma once

// Writing one file, under a temporary name that says which process it belongs to.

#include <filesystem>
#include <optional>
#include <string_view>
#include <system_error>
#include <vector>

namespace opferry::cli {

[[noreturn]] void fail_to_write(const std::filesystem::path& path, std::error_code error);

/// Waiting for the disk once for many drafts takes a third of the time of waiting after each.
/// Members throw Error.
class DraftWriter {
 public:
  DraftWriter() = default;
  DraftWriter(const DraftWriter&) = delete;
  DraftWriter& operator=(const DraftWriter&) = delete;
  ~DraftWriter();

  /// Creates `path`, which is to become `destination`, with that file's owner. Without a `mode` it
  /// gets the usual one.
  void write(const std::filesystem::path& path, std::string_view bytes,
             std::optional<std::filesystem::perms> mode, const std::filesystem::path& destination);
  /// Returns once every draft is on the disk. One that has not got there is removed in the end.
  void flush();

 private:
  struct OpenDraft {
    int file;
    std::filesystem::path path;
    std::filesystem::path destination;
  };

  std::vector<OpenDraft> unflushed_;
};

/// Writes and flushes one draft. Throws Error.
void write_draft(const std::filesystem::path& path, std::string_view bytes,
                 std::optional<std::filesystem::perms> mode,
                 const std::filesystem::path& destination);

/// Replaces or creates one file in one go, and keeps its mode. Throws Error.
void replace_file(const std::filesystem::path& path, std::string_view bytes);

/// A name for a draft that no other running process uses.
std::filesystem::path draft_name(std::string_view label);
bool is_draft_name(const std::filesystem::path& name);

/// Removes the drafts in `folder` whose process has died; if `label` is given, only those with it.
void remove_abandoned_drafts(const std::filesystem::path& folder, std::string_view label = "");

/// Nothing for a file that cannot be opened.
std::optional<std::string> contents_of(const std::filesystem::path& path);

}  // namespace opferry::cli
