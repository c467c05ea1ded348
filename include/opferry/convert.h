#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "opferry/finding.h"
#include "opferry/rules.h"

namespace opferry {

/// The folder, at the project's root, that receives the runtime.
inline constexpr std::string_view kRuntimeFolder = "opferry_runtime";

struct Progress {
  std::size_t done = 0;
  std::size_t total = 0;  ///< Grows as further configurations turn out to be needed.
  std::string_view activity;
};

struct Options {
  std::vector<std::filesystem::path> inputs;  ///< Files and folders.
  std::filesystem::path root;                 ///< Empty for the folder that holds all inputs.
  std::vector<std::string> excludes;          ///< Globs of files to list but not convert.
  std::vector<std::filesystem::path> hidden;  ///< Folders that are no part of the project.
  std::map<std::filesystem::path, std::string> buffers;  ///< Unsaved contents of existing files.
  RuleOptions rules;

  std::filesystem::path torch_root;        ///< Empty to ask Python.
  std::filesystem::path compile_database;  ///< A folder with compile_commands.json, or empty.
  std::vector<std::string> compiler_flags;
  std::filesystem::path cache_dir;  ///< Empty for the user's cache folder.
  unsigned jobs = 0;                ///< 0 for one a core.

  std::chrono::seconds time_limit{300};  ///< Of processor time, for one parse of one file.

  bool verify = false;           ///< Also compile the result against the target's headers.
  bool report_implicit = false;  ///< Also report implicit conversions that need no edit.
  std::function<void(const Progress&)> on_progress;  ///< Called by one thread at a time.
};

struct FileChange {
  std::filesystem::path path;         ///< Relative to the root.
  std::optional<std::string> before;  ///< Absent for a new file.
  std::string after;
};

struct Conversion {
  std::filesystem::path root;
  std::vector<std::filesystem::path> files;  ///< Every file and link of the input, from the root.
  std::vector<FileChange> changes;           ///< The runtime first, then the project's files.
  std::vector<Finding> findings;             ///< By file and position.
  std::vector<std::string> notes;            ///< Remarks on the project as a whole.
};

/// Works out the converted project. Writes nothing but its cache. Throws Error.
Conversion convert(const Options& options);

/// The nearest folder at or above `path` that looks like the root of a project.
std::optional<std::filesystem::path> find_project_root(const std::filesystem::path& path);

}  // namespace opferry
