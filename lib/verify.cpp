#include "lib/verify.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>

#include <mutex>

#include "lib/parse/observers.h"
#include "lib/report/codes.h"
#include "lib/report/line_diff.h"
#include "lib/support/parallel.h"
#include "opferry/error.h"

namespace opferry {
namespace {

ParseResult compile(const Project& converted, const Frontend& frontend,
                    const Configuration& configuration) {
  ParseResult result;
  ProblemCollector problems(make_locator(converted), result.problems);
  const Language language = language_of(converted[configuration.file]);
  const auto compiler = frontend.compiler_for(converted, configuration,
                                              frontend.toolchain().command(language), {}, problems);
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
                            const Conversion& conversion, const Frontend& frontend,
                            const std::vector<Configuration>& configurations) {
  if (!frontend.toolchain().has_target_headers) {
    throw Error(
        "--verify needs the target's headers: activate a Python that has the target installed");
  }
  Options after = options;
  for (const FileChange& change : conversion.changes)
    after.buffers[project.root() / change.path] = change.after;
  const Project converted(after);

  std::vector<std::vector<ParseProblem>> errors(configurations.size());
  std::size_t done = 0;
  std::mutex mutex;
  parallel_for(configurations.size(), options.jobs, [&](std::size_t i) {
    Configuration configuration = configurations[i];
    configuration.file = *converted.find(project[configuration.file].location);
    errors[i] = frontend
                    .isolated(configuration.file,
                              [&] { return compile(converted, frontend, configuration); })
                    .problems;
    const std::scoped_lock lock(mutex);
    if (options.on_progress) options.on_progress({++done, configurations.size(), "verifying"});
  });

  // What is already reported is not expected to compile.
  std::set<std::pair<std::string, unsigned>> reported;
  for (const Finding& finding : conversion.findings) {
    if (finding.status >= Status::kUnsupported) reported.emplace(finding.file, finding.line);
  }
  std::map<FileId, std::vector<unsigned>> origins;
  std::vector<Finding> findings;
  for (const std::vector<ParseProblem>& batch : errors) {
    for (const ParseProblem& error : batch) {
      const SourceFile& output = converted[error.position.file];
      const SourceFile& input = project[*project.find(output.location)];
      const auto [entry, is_new] = origins.try_emplace(output.id);
      if (is_new) entry->second = line_origins(input.text.bytes(), output.text.bytes());
      const std::size_t index = output.text.line_number(error.position.offset) - 1;
      const unsigned line = index < entry->second.size() ? entry->second[index] : 1;
      if (!reported.emplace(input.path, line).second) continue;
      const std::string_view excerpt = input.text[input.text.numbered_line(line)];
      const std::size_t indent = excerpt.find_first_not_of(" \t");
      findings.push_back(
          {.file = input.path,
           .line = line,
           .column = indent == std::string_view::npos ? 1 : static_cast<unsigned>(indent) + 1,
           .status = Status::kUnanalysed,
           .code = codes::kDoesNotCompile,
           .message = "the output does not compile: " + error.message,
           .hint = "mend this line in the output, or override its rule with --rules",
           .excerpt = std::string(excerpt)});
    }
  }
  return findings;
}

}  // namespace opferry
