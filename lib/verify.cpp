#include "lib/verify.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>

#include <mutex>

#include "lib/parse/compiler.h"
#include "lib/parse/observers.h"
#include "lib/report/codes.h"
#include "lib/rewrite/file_conversion.h"
#include "lib/support/parallel.h"
#include "opferry/error.h"

namespace opferry {
namespace {

ParseResult compile(const Project& converted, const Frontend& frontend,
                    const Configuration& configuration) {
  ParseResult result;
  ProblemCollector problems(make_locator(converted), result.problems);
  const SourceFile& file = converted[configuration.file];
  std::vector<std::string> command = frontend.toolchain().command(language_of(file));
  // A header may rely on its includer for these.
  if (file.is_header()) llvm::append_values(command, "-include", "opferry/tensor.h");
  const Invocation invocation =
      frontend.invocation(converted, configuration, std::move(command), {});
  Stamps unused;
  const auto compiler = make_compiler(invocation, problems, unused);
  compiler->getFrontendOpts().SkipFunctionBodies = false;
  clang::SyntaxOnlyAction action;
  compiler->ExecuteAction(action);
  if (result.problems.empty() && !problems.first_elsewhere().empty()) {
    result.problems.push_back(
        {.position = {configuration.file, 0}, .message = problems.first_elsewhere()});
  }
  return result;
}

}  // namespace

std::vector<Finding> verify(const Options& options, const Project& project,
                            const std::map<FileId, Rendering>& texts, const Frontend& frontend,
                            const std::vector<Configuration>& configurations,
                            const std::vector<Finding>& reported) {
  if (frontend.toolchain().target_root.empty()) {
    throw Error(
        "--verify needs the target's headers: activate a Python that has the target installed");
  }
  Options after = options;
  for (const auto& [id, rendering] : texts) after.buffers[project[id].location] = rendering.text;
  const Project converted(after);

  std::vector<std::vector<ParseProblem>> errors(configurations.size());
  std::size_t done = 0;
  std::mutex mutex;
  parallel_for(configurations.size(), options.jobs, [&](std::size_t i) {
    Configuration configuration = configurations[i];
    if (const std::optional<FileId> unit = converted.find(project[configuration.file].location)) {
      configuration.file = *unit;
      errors[i] =
          frontend.isolated(*unit, [&] { return compile(converted, frontend, configuration); })
              .problems;
    }
    const std::scoped_lock lock(mutex);
    if (options.on_progress) options.on_progress({++done, configurations.size(), "verifying"});
  });

  // What is already reported is not expected to compile.
  std::set<std::pair<std::string, unsigned>> known;
  for (const Finding& finding : reported) {
    if (finding.status >= Status::kUnsupported) known.emplace(finding.file, finding.line);
  }
  std::vector<Finding> findings;
  for (const std::vector<ParseProblem>& batch : errors) {
    for (const ParseProblem& error : batch) {
      const FileId id = *project.find(converted[error.position.file].location);
      Finding finding = finding_at(project[id], texts.at(id).origin(error.position.offset));
      if (!known.emplace(finding.file, finding.line).second) continue;
      finding.status = Status::kUnanalysed;
      finding.code = codes::kDoesNotCompile;
      finding.message = "the output does not compile: " + error.message;
      finding.hint = "mend this line in the output, or override its rule with --rules";
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

}  // namespace opferry
