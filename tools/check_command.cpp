#include <algorithm>
#include <array>
#include <iostream>
#include <map>
#include <sstream>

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

/// Whether this only points at something that opferry does not convert, such as a notebook. The
/// port builds and imports all the same, and no --fix would make the finding go away.
bool is_reminder(const Finding& finding) {
  constexpr std::array<std::string_view, 4> kCodes = {"leftover", "linked-folder", "name-in-string",
                                                      "dependency"};
  return finding.status == Status::kCaveat && std::ranges::count(kCodes, finding.code) > 0;
}

bool has_uses(const Conversion& conversion) {
  return std::ranges::any_of(conversion.findings, [](const Finding& finding) {
    return finding.status != Status::kUnanalysed && !is_reminder(finding);
  });
}

/// One project's share of the inputs. A repository may hold several, each with its own settings.
struct Part {
  Options options;
  Conversion conversion;
  FailOn fail_on = FailOn::kAny;
  bool is_to_fix = false;
  std::size_t written = 0;

  bool fails() const {
    return !summarize(conversion.findings).complete() ||
           (fail_on == FailOn::kAny && has_uses(conversion));
  }
};

/// With no use to fix, only requirements are dropped.
Conversion changes_worth_making(const Options& options) {
  Conversion conversion = convert_with_progress(options);
  if (has_uses(conversion)) return conversion;
  std::erase_if(conversion.changes, [&](const FileChange& change) {
    return std::ranges::none_of(conversion.findings, [&](const Finding& finding) {
      return finding.file == change.path && finding.api == "torch requirement";
    });
  });
  return conversion;
}

std::vector<Part> analyse(const CheckCommand& command, const Options& common) {
  std::map<fs::path, std::vector<fs::path>> by_root;
  for (const fs::path& input : common.inputs)
    by_root[find_project_root(input).value_or("")].push_back(input);
  std::vector<Part> parts;
  for (const auto& [root, inputs] : by_root) {
    Options options = common;
    options.inputs = inputs;
    options.root = root;
    options.in_place = options.honour_gitignore = true;
    options.delegate_python = false;
    const Settings settings = apply_settings(inputs.front(), options);
    Part& part = parts.emplace_back(
        Part{.options = options, .fail_on = command.fail_on.value_or(settings.fail_on)});
    // A project that only wants to stay portable must not be ported by its hook.
    part.is_to_fix = command.fix && (!command.is_hook || part.fail_on == FailOn::kAny);
    if (part.is_to_fix && options.buffers.empty()) {
      auto [conversion, written] = write_in_place([&] { return changes_worth_making(options); });
      part.conversion = std::move(conversion);
      part.written = written;
    } else {
      part.conversion = changes_worth_making(options);
    }
  }
  return parts;
}

/// All findings that `is_wanted`, with paths from `root`.
template <class Predicate>
Conversion merged(const std::vector<Part>& parts, const fs::path& root, Predicate is_wanted) {
  Conversion all = {.root = root};
  for (const Part& part : parts) {
    const auto from_root = [&](const fs::path& path) {
      return (part.conversion.root / path).lexically_relative(root);
    };
    for (Finding finding : part.conversion.findings) {
      finding.file = from_root(finding.file);
      if (is_wanted(part, finding)) all.findings.push_back(std::move(finding));
    }
    std::ranges::transform(part.conversion.files, std::back_inserter(all.files), from_root);
    for (const auto& [path, before, after] : part.conversion.changes)
      all.changes.push_back({from_root(path), before, after});
    for (ModuleTrace module : part.conversion.modules) {
      module.file = from_root(module.file);
      for (std::string& file : module.imports) file = from_root(file);
      all.modules.push_back(std::move(module));
    }
    all.notes.insert(all.notes.end(), part.conversion.notes.begin(), part.conversion.notes.end());
    all.suppressed += part.conversion.suppressed;
  }
  return all;
}

fs::path folder_above_all(const std::vector<Part>& parts) {
  fs::path folder = parts.front().conversion.root;
  for (const Part& part : parts) {
    while (!is_within(part.conversion.root, folder)) folder = folder.parent_path();
  }
  return folder;
}

/// `outcome` is for people, and is left out of the other formats.
void report(std::FILE* stream, const CheckCommand& command, const std::vector<Part>& parts,
            std::string_view outcome = {}) {
  const fs::path root = folder_above_all(parts);
  const Conversion all = merged(parts, root, [](const Part&, const Finding&) { return true; });
  if (!command.reports.json.empty()) write_report(command.reports.json, format_json(all));
  const bool is_text = command.format.empty() || command.format == "text";
  const Plan plan = is_text || !command.reports.page.empty()
                        ? plan_and_publish(all, parts.front().options, command.reports)
                        : Plan();
  if (command.format == "json") return print(stream, format_json(all));
  if (is_text) {
    const bool wants_all =
        std::ranges::any_of(parts, [](const Part& part) { return part.fail_on == FailOn::kAny; });
    const Listing listing = {.least = wants_all ? Status::kConverted : Status::kCaveat,
                             .in_full = command.lists_all || command.format == "text"};
    return print_results(stream, all, plan, listing, outcome);
  }
  // Code hosts want paths from the top of the repository, which is where their jobs run.
  const fs::path top = is_within(root, fs::current_path()) ? fs::current_path() : root;
  const Conversion notable = merged(parts, top, [](const Part& part, const Finding& finding) {
    return part.fail_on == FailOn::kAny || finding.status != Status::kConverted;
  });
  if (command.format == "sarif") return print(stream, format_sarif(notable));
  for (const Finding& finding : notable.findings) print(stream, format_github(finding));
}

/// With --fix this is a filter: the source goes to standard output, and no file is written.
std::vector<Part> check_standard_input(const CheckCommand& command, Options options) {
  if (options.inputs.size() > 1) throw Error("'-' cannot be checked together with files");
  std::ostringstream input;
  input << std::cin.rdbuf();
  options.inputs = {command.stdin_name};
  options.buffers[command.stdin_name] = input.str();
  std::vector<Part> parts = analyse(command, options);
  if (command.fix) {
    const Conversion& conversion = parts.front().conversion;
    const fs::path path =
        fs::weakly_canonical(fs::absolute(command.stdin_name)).lexically_relative(conversion.root);
    const auto change = std::ranges::find(conversion.changes, path, &FileChange::path);
    print(stdout, change == conversion.changes.end() ? input.str() : change->after);
  }
  report(command.fix ? stderr : stdout, command, parts);
  return parts;
}

std::vector<Part> check_files(const CheckCommand& command, const Options& options) {
  std::vector<Part> parts = analyse(command, options);
  std::size_t written = 0;
  bool could_fix = false;
  for (const Part& part : parts) {
    written += part.written;
    could_fix |=
        !part.is_to_fix && part.fail_on == FailOn::kAny && !part.conversion.changes.empty();
  }
  report(stdout, command, parts,
         (written > 0 ? files_written(written) : "") +
             (could_fix ? "nothing written: --fix makes the edits\n" : ""));
  return parts;
}

}  // namespace

ExitStatus run_check(const CheckCommand& command, Options options) {
  check_report_paths(command.reports, options.inputs);
  if (options.inputs.empty())
    throw Error("name a file or folder to check, or '-' for standard input");
  const std::vector<Part> parts = std::ranges::count(options.inputs, "-") > 0
                                      ? check_standard_input(command, std::move(options))
                                      : check_files(command, options);
  return std::ranges::any_of(parts, &Part::fails) ? kIncomplete : kDone;
}

}  // namespace opferry::cli
