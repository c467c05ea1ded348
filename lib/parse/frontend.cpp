#include "lib/parse/frontend.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/format.h>

#include "lib/parse/compiler.h"
#include "lib/parse/overlay.h"
#include "lib/report/codes.h"
#include "lib/support/archive.h"
#include "lib/support/isolation.h"
#include "matchers/api_name.h"
#include "opferry/convert.h"

namespace opferry {
namespace {

// Folders that exist only in memory.
constexpr const char* kRuntimeMount = "/opferry/runtime/";
constexpr const char* kStandInMount = "/opferry/stand-ins/";
constexpr const char* kDialect = "nvcc_dialect.h";

}  // namespace

Frontend::Frontend(const Options& options, const Toolchain& toolchain, const FileMap& runtime)
    : toolchain_(toolchain),
      runtime_(runtime),
      prelude_(bundled_files(options.rules.data_dir, "prelude")),
      flags_(options),
      time_limit_(options.time_limit) {}

std::unique_ptr<clang::CompilerInstance> Frontend::compiler_for(
    const Project& project, const Configuration& configuration, std::vector<std::string> command,
    const FileMap& stand_ins, clang::DiagnosticConsumer& diagnostics) const {
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
      llvm::vfs::createPhysicalFileSystem());
  files->pushOverlay(memory);
  const auto mount = [&](const std::string& path, const std::string& bytes) {
    memory->addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(bytes));
  };
  for (const auto& [path, bytes] : runtime_) mount(kRuntimeMount + path, bytes);
  for (const auto& [path, bytes] : stand_ins) mount(kStandInMount + path, bytes);
  mount(std::string(kStandInMount) + kDialect, prelude_.at(kDialect));

  const SourceFile& file = project[configuration.file];
  const std::vector<FileId> reachable = project.reachable_from(file.id);
  llvm::append_values(command, "-isystem", kRuntimeMount, "-include", kDialect);
  llvm::append_range(command, toolchain_.target_flags);
  llvm::append_range(command, flags_.for_file(file.location));
  llvm::append_range(command, forced_macro_flags(configuration.forced));
  // Guesses come last, so that a project's "math.h" does not hide the system's.
  std::set<fs::path> guessed;
  for (const FileId id : reachable) {
    for (const fs::path& folder : project[id].include_dirs) {
      if (guessed.insert(folder).second)
        llvm::append_values(command, "-idirafter", folder.string());
    }
  }
  llvm::append_values(command, "-idirafter", kStandInMount, file.location);

  auto compiler = make_compiler(command, files, diagnostics);
  for (const FileId id : reachable) {
    if (project[id].is_library) continue;
    std::string text = text_for_clang(project[id], configuration.forced);
    if (id == file.id) text += configuration.probe;
    compiler->getPreprocessorOpts().addRemappedFile(
        project[id].location.native(), llvm::MemoryBuffer::getMemBufferCopy(text).release());
  }
  return compiler;
}

ParseResult Frontend::isolated(FileId file, const std::function<ParseResult()>& work) const {
  const auto archived = [&] {
    std::string bytes;
    archive::save(bytes, work());
    return bytes;
  };
  const auto [outcome, text] = run_isolated(archived, time_limit_);
  if (outcome == Isolated::Outcome::kFinished) {
    std::string_view bytes = text;
    return archive::load<ParseResult>(bytes);
  }
  if (outcome == Isolated::Outcome::kTimedOut) {
    return {
        .problems = {{{file, 0},
                      codes::kTimeout,
                      fmt::format("Clang did not finish this file in {} s", time_limit_.count()),
                      "allow more with --timeout, or exclude the file"}}};
  }
  return {.problems = {{{file, 0},
                        codes::kCrash,
                        fmt::format("Clang crashed on this file ({})", text),
                        "exclude the file and port it by hand"}}};
}

bool Frontend::is_torch_file(std::string_view path) const {
  llvm::StringRef rest = path;
  return (rest.consume_front(toolchain_.torch_include.native()) ||
          rest.consume_front(kStandInMount)) &&
         is_torch_header(rest.ltrim('/'));
}

}  // namespace opferry
