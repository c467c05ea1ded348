#include "lib/parse/project_flags.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <fmt/format.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "opferry/convert.h"
#include "opferry/error.h"

namespace opferry {
namespace {

/// The build's own PyTorch must not be mixed with the one in the precompiled header.
bool holds_torch(const fs::path& folder) {
  return is_file(folder / "ATen/ATen.h") || is_file(folder / "torch/torch.h");
}

}  // namespace

std::vector<std::string> preprocessor_flags(const std::vector<std::string>& command,
                                            const fs::path& directory) {
  std::vector<std::string> flags;
  for (std::size_t i = 0; i < command.size(); ++i) {
    if (command[i] == "-include-pch") continue;
    for (const llvm::StringRef option :
         {"-D", "-U", "-I", "-isystem", "-iquote", "-idirafter", "-include"}) {
      llvm::StringRef value = command[i];
      if (!value.consume_front(option)) continue;
      if (value.empty() && i + 1 < command.size()) value = command[++i];
      value.consume_front("=");  // nvcc's spelling.
      if (option == "-D" || option == "-U") {
        flags.push_back((option + value).str());
      } else if (const fs::path path = directory / value.str(); !holds_torch(path)) {
        // A forced include may also be found through the include folders.
        const bool is_searched = option == "-include" && !is_file(path);
        llvm::append_values(flags, option.str(), is_searched ? value.str() : path.string());
      }
      break;
    }
  }
  return flags;
}

ProjectFlags::ProjectFlags(const Options& options)
    : given_(preprocessor_flags(options.compiler_flags, fs::current_path())) {
  if (options.compile_database.empty()) return;
  fs::path path = options.compile_database;
  if (fs::is_directory(path)) path /= "compile_commands.json";
  std::string problem;
  if (!is_file(path))
    throw Error(fmt::format("there is no compile database at '{}'", path.string()));
  auto database = clang::tooling::JSONCompilationDatabase::loadFromFile(
      path.string(), problem, clang::tooling::JSONCommandLineSyntax::AutoDetect);
  if (!database)
    throw Error(fmt::format("'{}' is no compile database: {}", path.string(), problem));
  database_ = clang::tooling::inferMissingCompileCommands(clang::tooling::expandResponseFiles(
      std::move(database), llvm::vfs::createPhysicalFileSystem()));
}

ProjectFlags::~ProjectFlags() = default;

std::vector<std::string> ProjectFlags::for_file(const fs::path& file) const {
  std::vector<std::string> flags;
  if (database_) {
    const auto commands = database_->getCompileCommands(file.string());
    if (!commands.empty())
      flags = preprocessor_flags(commands[0].CommandLine, commands[0].Directory);
  }
  llvm::append_range(flags, given_);
  return flags;
}

}  // namespace opferry
