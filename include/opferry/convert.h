#pragma once

// Every function here may be called from several threads at once. None prints, or writes anything
// but the cache.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "opferry/change.h"
#include "opferry/finding.h"
#include "opferry/rules.h"

namespace opferry {

/// The folder, at the project's root, that receives the runtime.
inline constexpr std::string_view kRuntimeFolder = "opferry_runtime";

struct Progress {
  enum class Stage : std::uint8_t {
    kParsing,
    kVerifying,
    kDiscovering,        ///< Finding the files, and reading their build.
    kConvertingScripts,  ///< Python, and all else that is not C++.
    kRewriting,          ///< Editing and formatting the C++.
  };

  std::size_t done = 0;
  std::size_t total = 0;  ///< Grows as further configurations turn out to be needed.
  std::string_view activity;
  Stage stage = Stage::kParsing;
};

struct Options {
  std::vector<std::filesystem::path> inputs;  ///< Files and folders.
  std::filesystem::path root;                 ///< Empty for the folder that holds all inputs.
  std::vector<std::string> excludes;          ///< Globs of files to list but not convert.
  std::vector<std::filesystem::path> hidden;  ///< Folders that are no part of the project.
  bool honour_gitignore = false;              ///< Within the folders among `inputs`.
  /// Unsaved contents of C++, CUDA and Python files, which need not exist on disk.
  std::map<std::filesystem::path, std::string> buffers;
  RuleOptions rules;

  std::filesystem::path torch_root;        ///< Empty to ask Python.
  std::filesystem::path compile_database;  ///< A folder with compile_commands.json, or empty.
  std::vector<std::string> compiler_flags;
  std::filesystem::path cache_dir;  ///< Empty for the user's cache folder.
  std::uint64_t cache_bytes = std::uint64_t{2} << 30U;
  unsigned jobs = 0;  ///< 0 for one a core.

  std::chrono::seconds time_limit{300};  ///< Of processor time, for one stage of one file.

  bool verify = false;           ///< Also compile the result, as its build would.
  bool report_implicit = false;  ///< Also report implicit conversions that need no edit.
  std::function<void(const Progress&)> on_progress;  ///< Called by one thread at a time.
  std::stop_token cancel;                            ///< Makes the call throw Cancelled.
  /// Hand the Python that no rule covers to the target's own converter, if that is installed.
  bool delegate_python = true;
  /// The changes are meant for the input itself. None is then made to what Git ignores or lies
  /// outside the project, unless it is an input, and a port's record says which lines to convert.
  bool in_place = false;
  bool assume_upstream = false;  ///< In a port, take lines of unknown origin for PyTorch's.
};

/// What importing one Python file of the port does.
struct ModuleTrace {
  std::string file;
  /// The project's files that it always runs. These are listed only if some module is stopped.
  std::vector<std::string> imports;
  std::vector<unsigned> obstacles;  ///< The offsets of its findings at which it fails.
  bool imports_torch = false;
};

struct Conversion {
  std::filesystem::path root;
  std::vector<std::filesystem::path> files;  ///< Every file and link of the input, from the root.
  std::vector<FileChange> changes;           ///< The runtime first, then the project's files.
  std::vector<Finding> findings;             ///< By file and position.
  std::vector<std::string> notes;            ///< Remarks on the project as a whole.
  unsigned suppressed = 0;                   ///< How many findings the sources' comments turn off.
  std::vector<ModuleTrace> modules;          ///< Empty for a target that converts no Python.
};

/// Works out the converted project. Throws Error.
Conversion convert(const Options& options);

class Session;

/// A conversion that can also be made one use at a time, as in an editor.
class Analysis {
 public:
  /// Does the work. Throws Error.
  explicit Analysis(Options options);
  /// The same, with the help of what `session` has kept from earlier ones.
  Analysis(Options options, Session& session);
  Analysis(Analysis&&) noexcept;
  Analysis& operator=(Analysis&&) noexcept;
  ~Analysis();

  const Conversion& conversion() const;

  /// Converts just the use of `finding`, with those in its arguments and the #include or the
  /// import that they need. The runtime comes first. Empty if there is nothing to edit. For Python,
  /// each call starts an interpreter.
  std::vector<FileChange> fix(const Finding& finding) const;

 private:
  struct State;
  std::unique_ptr<const State> state_;
};

/// The nearest folder at or above `path` that looks like the root of a project.
std::optional<std::filesystem::path> find_project_root(const std::filesystem::path& path);

}  // namespace opferry
