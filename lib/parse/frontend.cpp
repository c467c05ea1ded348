#include "lib/parse/frontend.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <limits>

#include "lib/base/codes.h"
#include "lib/parse/overlay.h"
#include "lib/parse/stand_ins.h"
#include "matchers/api_name.h"
#include "opferry/convert.h"

namespace opferry {
namespace {

// Folders that exist only in memory.
constexpr const char* kRuntimeMount = "/opferry/runtime/";
constexpr const char* kStandInMount = "/opferry/stand-ins/";
constexpr const char* kDialect = "nvcc_dialect.h";

/// The limit that a build raises for g++ or nvcc, with room for what only Clang counts.
std::optional<std::string> template_depth_flag(const CompilerFlags& flags) {
  static const llvm::Regex kDepth("-ftemplate-depth[-= ]([0-9]+)");
  constexpr unsigned kClangsOwn = 1024;
  const std::string words = llvm::join(flags.others, " ");
  llvm::SmallVector<llvm::StringRef> groups;
  std::uint16_t depth = 0;
  if (!kDepth.match(words, &groups)) return std::nullopt;
  if (groups[1].getAsInteger(10, depth)) depth = std::numeric_limits<std::uint16_t>::max();
  return fmt::format("-ftemplate-depth={}", kClangsOwn + depth);
}

}  // namespace

Frontend::Frontend(const Options& options, const Target& target, Toolchain toolchain,
                   const FileMap& runtime)
    : target_(target),
      toolchain_(std::move(toolchain)),
      runtime_(runtime),
      prelude_(shipped_files(options.rules.data_dir, "lib/parse/prelude")) {
  toolchain_.require_headers();
}

Invocation Frontend::invocation(const Project& project, const Configuration& configuration,
                                std::vector<std::string> command, const StandIns& stand_ins) const {
  const SourceFile& file = project[configuration.file];
  const std::vector<FileId> reachable = project.reachable_from(file.id);
  const bool reads_target = stand_ins.target.empty();

  llvm::append_values(command, reads_target ? "-isystem" : "-I", kRuntimeMount, "-include",
                      kDialect);
  for (const std::string& folder : target_.include_dirs) {
    if (reads_target && !toolchain_.target_root.empty()) {
      llvm::append_values(command, "-isystem", (toolchain_.target_root / folder).string());
    }
  }
  for (const std::string& macro : target_.defines) command.push_back("-D" + macro);
  const CompilerFlags flags =
      project.build().flags_for(file.location, file.is_cuda(), configuration.variant);
  llvm::append_range(command, flags.preprocessor);
  if (const auto depth = template_depth_flag(flags)) command.push_back(*depth);
  llvm::append_range(command, forced_macro_flags(configuration.forced));
  // Guesses come last, so that a project's "math.h" does not hide the system's.
  for (const fs::path& folder : project.include_dirs_of(file.id))
    llvm::append_values(command, "-idirafter", folder.string());
  llvm::append_values(command, "-idirafter", kStandInMount, file.location);

  Invocation invocation = {.command = std::move(command)};
  for (const auto& [path, bytes] : reads_target ? runtime_ : stand_ins.target) {
    if (!path.ends_with(".py")) invocation.mounted[kRuntimeMount + path] = bytes;
  }
  for (const auto& [path, bytes] : stand_ins.torch)
    invocation.mounted[kStandInMount + path] = bytes;
  invocation.mounted[std::string(kStandInMount) + kDialect] = prelude_.at(kDialect);
  if (!reads_target)
    invocation.mounted[std::string(kStandInMount) + kTargetStandIn] = target_.stand_in;
  for (const FileId id : reachable) {
    if (project[id].is_library) continue;
    // Clang gets the text late, and by then has dropped the include folders that it did not find.
    if (std::error_code ignored; !fs::exists(project[id].location.parent_path(), ignored))
      invocation.mounted[project[id].location] = "";
    invocation.remapped[project[id].location] = text_for_clang(project[id], configuration.forced) +
                                                (id == file.id ? configuration.probe : "");
  }
  return invocation;
}

ParseProblem timeout_of(FileId file, std::chrono::seconds limit) {
  return {{file, 0},
          codes::kTimeout,
          fmt::format("Clang did not finish this file in {} s", limit.count()),
          "allow more with --timeout, or exclude the file"};
}

bool is_torch_file(std::string_view torch_include, std::string_view path) {
  llvm::StringRef rest = path;
  return (rest.consume_front(torch_include) || rest.consume_front(kStandInMount)) &&
         is_torch_header(rest.ltrim('/'));
}

}  // namespace opferry
