#include "lib/verify/compilations.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "lib/cache/unpacked_python.h"
#include "lib/parse/overlay.h"
#include "opferry/convert.h"
#include "opferry/error.h"

namespace opferry {
namespace {

struct Request {
  FileId file = 0;
  bool has_cuda = false;  ///< Whether it is part of an extension that has.
  std::vector<std::string> flags;

  auto operator<=>(const Request&) const = default;
};

class Planner {
 public:
  explicit Planner(const DecidedProject& decided) : survey_(decided), project_(decided.project) {}

  std::set<Request> plan() {
    std::set<FileId> involved;
    for (const Configuration& each : survey_.sound_configurations) involved.insert(each.file);
    for (const Build::Target& target : project_.build().targets()) add_target(target, involved);
    std::set<FileId> built;
    for (const Request& request : requests_) {
      for (const FileId id : project_.reachable_from(request.file)) built.insert(id);
    }
    for (const Configuration& each : survey_.sound_configurations) {
      const SourceFile& file = project_[each.file];
      if (built.contains(file.id) || file.is_context || !can_be_selected(each.forced)) continue;
      CompilerFlags flags = project_.build().flags_for(file.location, file.is_cuda());
      llvm::append_range(flags.preprocessor, forced_macro_flags(each.forced));
      add(file, true, std::move(flags), true);
    }
    return std::move(requests_);
  }

 private:
  static bool can_be_selected(const Conditions& forced) {
    return llvm::all_of(llvm::make_first_range(forced), [](llvm::StringRef condition) {
      condition.consume_front("defined ");
      return !condition.empty() && llvm::isAlpha(condition.front()) && !condition.contains(' ');
    });
  }

  void add_target(const Build::Target& target, const std::set<FileId>& involved) {
    std::vector<FileId> sources;
    for (const fs::path& source : target.declared.sources) {
      const std::optional<FileId> id = project_.find(source);
      if (id && !project_[*id].is_context && !project_[*id].is_header()) sources.push_back(*id);
    }
    if (llvm::none_of(sources, [&](FileId id) { return involved.contains(id); })) return;
    for (const FileId id : sources) {
      if (project_[id].path.extension() == ".c" && !involved.contains(id)) continue;  // Truly C.
      add(project_[id], target.declared.has_cuda,
          project_.build().flags_of(target, project_[id].is_cuda()),
          !target.declared.are_flags_known);
    }
  }

  void add(const SourceFile& file, bool has_cuda, CompilerFlags flags, bool may_guess) {
    if (file.refusal || (file.is_cuda() && survey_.frontend->toolchain().cuda_root.empty())) return;
    for (const fs::path& folder :
         may_guess ? project_.include_dirs_of(file.id) : std::vector<fs::path>())
      llvm::append_values(flags.preprocessor, "-idirafter", folder.string());
    // A header may rely on its includer for these.
    if (file.is_header()) llvm::append_values(flags.preprocessor, "-include", "opferry/tensor.h");
    if (file.is_cuda()) {  // nvcc has no such flags.
      llvm::replace(flags.preprocessor, std::string("-idirafter"), std::string("-isystem"));
      llvm::replace(flags.preprocessor, std::string("-iquote"), std::string("-I"));
    }
    llvm::append_range(flags.preprocessor, flags.others);
    requests_.insert({file.id, has_cuda || file.is_cuda(), std::move(flags.preprocessor)});
  }

  const DecidedProject& survey_;
  const Project& project_;
  std::set<Request> requests_;
};

/// Words end in a null and lists in another, since a path may hold any other byte.
std::string packed(const std::vector<std::string>& words) {
  std::string bytes;
  for (const std::string& word : words) {
    if (!word.empty()) bytes += word + '\0';
  }
  return bytes + '\0';
}

}  // namespace

std::vector<Compilation> plan_compilations(const DecidedProject& decided, const Mirror& mirror) {
  const Project& project = decided.project;
  const Options& options = project.options();
  std::vector<Compilation> compilations;
  std::string requests;
  for (const Request& request : Planner(decided).plan()) {
    const SourceFile& file = project[request.file];
    std::vector<std::string> words = {file.is_cuda()     ? "cuda"
                                      : request.has_cuda ? "host"
                                                         : "cpp",
                                      file.location};
    llvm::append_range(words, request.flags);
    for (std::string& word : words) word = mirror.redirected(word);
    requests += packed(words);
    compilations.push_back({file.id});
  }

  UnpackedPython package(python_package(options.rules.data_dir), nullptr);
  write_file(package.folder() / "requests", requests);
  std::string failure = "no Python was found";
  for (const fs::path& python : python_interpreters()) {
    const ProgramResult result =
        package.run(python, "opferry.builds.compile_commands",
                    {mirror.root(), decided.frontend->toolchain().cuda_root,
                     decided.frontend->toolchain().target_root, package.folder() / "requests"},
                    options.time_limit + std::chrono::minutes(1), options.cancel);
    failure = cause_of_failure(result);
    if (!result.succeeded) continue;
    auto compilation = compilations.begin();
    for (const llvm::StringRef word : llvm::split(result.output, '\0')) {
      if (compilation == compilations.end()) break;
      if (word.empty()) {
        ++compilation;
      } else {
        compilation->command.push_back(word.str());
      }
    }
    return compilations;
  }
  throw Error("--verify cannot set up the build: " + failure);
}

}  // namespace opferry
