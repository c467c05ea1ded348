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

/// What is edited where it lies belongs to the project around it, whose root receives the runtime.
fs::path surrounding_project(const std::vector<fs::path>& inputs) {
  const std::optional<fs::path> root = find_project_root(inputs.front());
  const auto agrees = [&](const fs::path& input) { return find_project_root(input) == root; };
  return root && std::all_of(inputs.begin(), inputs.end(), agrees) ? *root : fs::path();
}

}  // namespace

ExitStatus run_convert(const ConvertCommand& command, Options options) {
  if (options.inputs.empty()) throw Error("name a file or folder to convert");
  if (std::ranges::count(std::array{!command.output.empty(), command.in_place, command.diff},
                         true) != 1) {
    throw Error("choose exactly one of -o DIR, --in-place and --diff");
  }
  apply_settings(options.inputs.front(), options);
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
    outcome = files_written(command.in_place ? write_in_place(conversion)
                                             : write_mirror(conversion, options.hidden.front()));
  }
  std::FILE* const stream = command.diff ? stderr : stdout;
  print_findings(stream, conversion, command.verbose ? Status::kConverted : Status::kCaveat);
  print(stream, outcome);
  return summarize(conversion.findings).complete() ? kDone : kIncomplete;
}

}  // namespace opferry::cli
