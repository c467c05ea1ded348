#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "opferry/error.h"
#include "opferry/report.h"
#include "tools/commands.h"
#include "tools/output.h"
#include "tools/terminal.h"

namespace opferry::cli {
namespace {

namespace fs = std::filesystem;

/// One folder is a project by itself. Anything else that is edited where it lies belongs to the
/// project around it, whose root receives the runtime.
fs::path surrounding_project(const std::vector<fs::path>& inputs) {
  if (inputs.size() == 1 && fs::is_directory(inputs.front())) return {};
  const std::optional<fs::path> root = find_project_root(inputs.front());
  const auto agrees = [&](const fs::path& input) { return find_project_root(input) == root; };
  return root && std::all_of(inputs.begin(), inputs.end(), agrees) ? *root : fs::path();
}

Conversion convert_with_progress(Options options) {
  const ProgressBar bar;
  options.on_progress = [&](const Progress& progress) { bar.show(progress); };
  return convert(options);
}

/// Prints paths that work from the current folder, so that editors can follow them.
void print_findings(std::FILE* stream, const Conversion& conversion, bool verbose) {
  for (Finding finding : conversion.findings) {
    if (finding.status == Status::kConverted && !verbose) continue;
    const fs::path path = conversion.root / finding.file;
    const fs::path relative = path.lexically_relative(fs::current_path());
    finding.file = *relative.begin() == ".." ? path : relative;
    print(stream, format_finding(finding, wants_colour(stream)));
  }
  print(stream, format_summary(conversion));
}

}  // namespace

ExitStatus run_convert(ConvertCommand command) {
  Options& options = command.options;
  if (options.inputs.empty()) throw Error("name a file or folder to convert");
  if (std::ranges::count(std::array{!command.output.empty(), command.in_place, command.diff},
                         true) != 1) {
    throw Error("choose exactly one of -o DIR, --in-place and --diff");
  }
  if (command.output.empty()) {
    options.root = surrounding_project(options.inputs);
  } else {
    options.hidden = {check_output_folder(command.output, options.inputs)};
  }

  const Conversion conversion = convert_with_progress(options);
  if (!command.report.empty()) write_report(command.report, format_json(conversion));
  std::string outcome;
  if (command.diff) {
    for (const FileChange& change : conversion.changes) print(stdout, format_diff(change));
  } else {
    const std::size_t count = command.in_place ? write_in_place(conversion)
                                               : write_mirror(conversion, options.hidden.front());
    outcome = fmt::format("{} file{} written\n", count, count == 1 ? "" : "s");
  }
  std::FILE* const stream = command.diff ? stderr : stdout;
  print_findings(stream, conversion, command.verbose);
  print(stream, outcome);
  return summarize(conversion.findings).complete() ? kDone : kIncomplete;
}

}  // namespace opferry::cli
