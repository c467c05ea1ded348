#include "lib/verify/verify.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <mutex>

#include "lib/base/codes.h"
#include "lib/base/isolation.h"
#include "lib/base/parallel.h"
#include "lib/bundle/bundle.h"
#include "lib/rewrite/file_conversion.h"
#include "lib/verify/compilations.h"
#include "lib/verify/compiler_errors.h"
#include "lib/verify/passed_compilations.h"
#include "opferry/error.h"

namespace opferry {
namespace {

/// What a compilation needs of the runtime. The output has its build module only if it has a
/// setup.py.
FileMap runtime_for_compiling(const RuntimeFiles& runtime) {
  Bundle bundle(runtime);
  bundle.add_file("cpp_extension.py");
  bundle.add_file("opferry/tensor.h");
  return bundle.files();
}

std::map<fs::path, std::string_view> files_to_write(const Project& project, const FileMap& runtime,
                                                    const Conversion& conversion,
                                                    const std::map<FileId, Rendering>& drafts) {
  std::map<fs::path, std::string_view> files;
  for (const FileChange& change : conversion.changes) files[change.path] = change.after;
  for (const auto& [id, draft] : drafts) files[project[id].path] = draft.text;
  for (const auto& [name, bytes] : runtime) files[fs::path(kRuntimeFolder) / name] = bytes;
  return files;
}

std::vector<ProgramResult> compile_all(const Project& project, const Mirror& mirror,
                                       const std::vector<Compilation>& compilations,
                                       const PassedCompilations& passed) {
  const Options& options = project.options();
  const TemporaryFolder objects;
  std::vector<ProgramResult> results(compilations.size());
  std::size_t started = 0;
  std::mutex mutex;
  parallel_for(compilations.size(), options.jobs, [&](std::size_t i) {
    if (options.on_progress) {
      const std::scoped_lock lock(mutex);
      options.on_progress({++started, compilations.size(),
                           "verifying " + project[compilations[i].file].path.string(),
                           Progress::Stage::kVerifying});
    }
    const fs::path object = objects.path() / fmt::format("{}.o", i);
    const fs::path make_rule = objects.path() / fmt::format("{}.d", i);
    // Messages are read in English, and a compiler that is killed leaves its files behind.
    std::vector<std::string> command = {"env", "LC_ALL=C", "TMPDIR=" + objects.path().string()};
    llvm::append_range(command, compilations[i].command);
    llvm::append_values(command, "-o", object.string(), "-MD", "-MF", make_rule.string());
    const auto start = fs::file_time_type::clock::now();
    results[i] = run_program(command, options.time_limit, options.cancel, mirror.root());
    fs::remove(object);
    if (results[i].succeeded && is_file(make_rule))
      passed.add(compilations[i], read_file(make_rule), start);
  });
  return results;
}

/// Turns what the compilers said about the mirror into findings about the input.
class Reporter {
 public:
  Reporter(const Project& project, const std::map<FileId, Rendering>& drafts,
           const std::vector<Finding>& reported)
      : project_(project), drafts_(drafts) {
    // What is already reported is not expected to compile.
    for (const Finding& finding : reported) {
      if (finding.status >= Status::kUnsupported) known_.emplace(finding.file, finding.line);
    }
  }

  void add_timeout(FileId unit) {
    add(finding_at(project_[unit], 0), codes::kTimeout,
        fmt::format("the compiler did not finish this file in {} s",
                    project_.options().time_limit.count()),
        "allow more with --timeout");
  }

  void add_failure(FileId unit, const std::string& output) {
    std::vector<CompilerError> errors = read_compiler_errors(output);
    // Such as a flag that the compiler refuses, or an error of ptxas.
    if (errors.empty()) errors.push_back({llvm::StringRef(output).trim().take_back(400).str()});
    for (const CompilerError& error : errors) {
      add(origin_of(error, unit), codes::kDoesNotCompile,
          "the output does not compile: " + error.message,
          "mend this line in the output, or override its rule with --rules");
    }
  }

  std::vector<Finding> findings;

 private:
  Finding origin_of(const CompilerError& error, FileId unit) {
    for (const auto& [path, line] : error.places) {
      const std::optional<FileId> id = project_.find(project_.root() / path);
      const auto draft = id ? drafts_.find(*id) : drafts_.end();
      if (draft == drafts_.end()) continue;
      const SourceText& text = texts_.try_emplace(*id, draft->second.text).first->second;
      const Span span = text.numbered_line(line);
      const std::span<const Token> tokens = text.tokens(span);
      return finding_at(project_[*id],
                        draft->second.origin(tokens.empty() ? span.begin : tokens[0].span.begin));
    }
    return finding_at(project_[unit], 0);
  }

  void add(Finding finding, const char* code, std::string message, const char* hint) {
    if (!known_.emplace(finding.file, finding.line).second) return;
    finding.status = Status::kUnanalysed;
    finding.code = code;
    finding.message = std::move(message);
    finding.hint = hint;
    findings.push_back(std::move(finding));
  }

  const Project& project_;
  const std::map<FileId, Rendering>& drafts_;
  std::map<FileId, SourceText> texts_;
  std::set<std::pair<std::string, unsigned>> known_;
};

}  // namespace

std::vector<Finding> verify(const DecidedProject& decided, const RuntimeFiles& runtime,
                            const Conversion& conversion, const std::map<FileId, Rendering>& drafts,
                            const Cache& cache) {
  if (decided.frontend->toolchain().target_root.empty()) {
    throw Error(
        "--verify needs the target's headers: activate a Python that has the target installed");
  }
  const Project& project = decided.project;
  const Mirror mirror(project,
                      files_to_write(project, runtime_for_compiling(runtime), conversion, drafts));
  const PassedCompilations passed(project, mirror, cache);
  std::vector<Compilation> compilations = plan_compilations(decided, mirror);
  std::erase_if(compilations, [&](const Compilation& each) { return passed.contains(each); });
  const std::vector<ProgramResult> results = compile_all(project, mirror, compilations, passed);

  Reporter reporter(project, drafts, conversion.findings);
  for (const auto& [compilation, result] : llvm::zip(compilations, results)) {
    if (result.timed_out) {
      reporter.add_timeout(compilation.file);
    } else if (!result.succeeded) {
      reporter.add_failure(compilation.file, mirror.restored(result.errors + result.output));
    }
  }
  return std::move(reporter.findings);
}

}  // namespace opferry
