#include <fmt/format.h>

#include <algorithm>

#include "opferry/error.h"
#include "opferry/report.h"
#include "tools/commands.h"
#include "tools/output.h"
#include "tools/progress.h"
#include "tools/report_file.h"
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

ExitStatus conclude(const ConvertCommand& command, const Conversion& conversion, const Plan& plan,
                    const std::string& outcome, const fs::path& port = {}) {
  const Listing listing = {.least = command.verbose ? Status::kConverted : Status::kCaveat,
                           .in_full = command.verbose || command.lists_all,
                           .port = port};
  print_results(command.diff ? stderr : stdout, conversion, plan, listing, outcome);
  return summarize(conversion.findings).complete() ? kDone : kIncomplete;
}

/// The runtime is thousands of lines that nobody has to review.
bool is_projects_own(const fs::path& path) { return !is_within(path, kRuntimeFolder); }

Patch preview_with_runtime_last(Sync sync) {
  std::ranges::stable_partition(sync.steps, [](const Step& step) {
    return std::ranges::any_of(step.updates, is_projects_own, &FileUpdate::path);
  });
  return preview(sync);
}

void print_patch(const Patch& patch) {
  print(stdout, patch.text);
  for (const fs::path& path : patch.left_out) {
    print(stderr, fmt::format("note: not in the patch, since it has no text to compare: {:?}\n",
                              path.string()));
  }
}

ExitStatus convert_in_place(const ConvertCommand& command, Options options) {
  options.root = surrounding_project(options.inputs);
  options.in_place = options.honour_gitignore = true;
  Plan plan;
  const auto convert = [&] {
    Conversion conversion = convert_with_progress(options);
    plan = plan_and_publish(conversion, options, command.reports);
    if (!command.reports.json.empty()) write_report(command.reports.json, format_json(conversion));
    return conversion;
  };
  if (command.diff || command.dry_run) {
    Conversion conversion = convert();
    std::ranges::stable_partition(conversion.changes, is_projects_own, &FileChange::path);
    for (const FileChange& change : conversion.changes)
      print(stdout, command.diff ? format_diff(change)
                                 : fmt::format("would write {:?}\n", change.path.string()));
    return conclude(command, conversion, plan, "");
  }
  const auto [conversion, written] = write_in_place(convert);
  return conclude(command, conversion, plan, files_written(written));
}

ExitStatus convert_into_port(const ConvertCommand& command, Options options) {
  const fs::path port = check_output_folder(command.output, options.inputs);
  const bool is_preview = command.diff || command.dry_run;
  if (is_preview) check_is_settled(port);
  options.hidden = {port};
  options.root = find_upstream_root(options.inputs, port).value_or("");
  Conversion conversion = convert_with_progress(options);
  if (!options.root.empty()) {
    conversion.notes.push_back(
        fmt::format("the input is a part of '{}', and the rest of the port is left as it is",
                    options.root.string()));
  }
  const auto synchronize = [&] {
    const ProgressDisplay display("merging with the port");
    Sync sync = plan_sync(conversion, options, port, command.restored);
    check_spares_input(sync);
    return sync;
  };
  Plan plan;
  const auto report = [&](const Sync& sync) {
    plan = plan_and_publish(sync.conversion, options, command.reports);
    if (!command.reports.json.empty()) write_report(command.reports.json, format_sync_json(sync));
  };
  if (!is_preview) {
    const auto [sync, written] = write_sync(port, synchronize, report);
    return conclude(
        command, sync.conversion, plan,
        format_outcomes(sync, command.verbose && !sync.is_first) + files_written(written), port);
  }
  const Sync sync = synchronize();
  report(sync);
  if (command.diff) print_patch(preview_with_runtime_last(sync));
  return conclude(command, sync.conversion, plan,
                  format_outcomes(sync, command.verbose || sync.is_first) +
                      "nothing written: this was a preview\n",
                  port);
}

}  // namespace

ExitStatus run_convert(const ConvertCommand& command, Options options) {
  check_report_paths(command.reports, options.inputs);
  if (options.inputs.empty()) throw Error("name a file or folder to convert");
  const bool has_port = !command.output.empty();
  if (has_port ? command.in_place : command.in_place == command.diff)
    throw Error("choose exactly one of -o DIR, --in-place and --diff");
  if (!has_port && !command.restored.empty()) throw Error("--restore needs -o DIR");
  apply_settings(options.inputs.front(), options);
  return has_port ? convert_into_port(command, std::move(options))
                  : convert_in_place(command, std::move(options));
}

ExitStatus run_edits(const fs::path& port) {
  check_is_settled(port);
  print_patch(own_edits(port));
  return kDone;
}

}  // namespace opferry::cli
