#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <span>

#include "tools/commands.h"
#include "tools/terminal.h"

namespace opferry::cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  opferry convert my_ext -o my_ext_ported
  opferry convert csrc/ops.cpp --diff -- -DWITH_CUDA -Ithird_party/include
  opferry rules explain at::Tensor::size

Exit status: 0 done; 1 something is left unsupported or unanalysed; 2 opferry could not run.)";

/// Adds an option that may be repeated, and takes one value each time. CLI11's own conversion
/// would read `[ab]*.cpp` as a list, and a path with spaces as several words.
template <class Value>
CLI::Option* add_values(CLI::App& command, const std::string& names, const std::string& type,
                        std::vector<Value>& values, const std::string& help) {
  const auto store = [&values](const CLI::results_t& words) {
    values.insert(values.end(), words.begin(), words.end());
    return true;
  };
  return command.add_option(names, store, help)->type_name(type)->take_all();
}

void add_path(CLI::App& command, const std::string& names, const std::string& type,
              std::filesystem::path& path, const std::string& help) {
  command
      .add_option_function<std::string>(
          names, [&path](const std::string& word) { path = word; }, help)
      ->type_name(type);
}

void add_rule_options(CLI::App& command, RuleOptions& options) {
  command.add_option("--target", options.target, "The framework to convert to")->type_name("NAME");
  add_values(command, "--rules", "FILE", options.files,
             "Rules that add to or override the built-in ones");
}

CLI::App* add_convert(CLI::App& app, ConvertCommand& convert) {
  Options& options = convert.options;
  CLI::App& command = *app.add_subcommand("convert", "Convert files or a project");
  add_values(command, "paths", "PATH", options.inputs, "Files and folders to convert")
      ->expected(0, -1)
      ->allow_extra_args();
  add_values(command, "-i,--input", "PATH", options.inputs, "Another way to name one");
  add_path(command, "-o,--output", "DIR", convert.output, "Mirror the input into this folder");
  command.add_flag("--in-place", convert.in_place, "Edit the input itself");
  command.add_flag("--diff", convert.diff, "Print the changes and write nothing");
  add_values(command, "-e,--exclude", "GLOB", options.excludes, "Copy matching files unchanged");
  add_rule_options(command, options.rules);
  add_path(command, "-p", "BUILD_DIR", options.compile_database,
           "The folder with compile_commands.json");
  add_path(command, "--torch-root", "DIR", options.torch_root,
           "The PyTorch whose headers are read");
  command.add_option("-j,--jobs", options.jobs, "Files to parse at once; by default one a core")
      ->check(CLI::Range(1U, 4096U).description(""))
      ->type_name("N");
  command
      .add_option_function<unsigned>(
          "--timeout",
          [&options](unsigned seconds) { options.time_limit = std::chrono::seconds(seconds); },
          "Processor time allowed for one file")
      ->check(CLI::Range(1U, 86400U).description(""))
      ->type_name("SECONDS");
  command.add_flag("--verify", options.verify, "Compile the result against the target's headers");
  add_path(command, "--report", "FILE.json", convert.report, "Also write the findings as JSON");
  command.add_flag("-v,--verbose", convert.verbose, "Also print the uses that were converted");
  command.footer("Compiler flags for the project's files follow '--'.");
  return &command;
}

ExitStatus run(std::span<char*> words) {
  ConvertCommand convert;
  Options& options = convert.options;
  options.cache_dir = environment("OPFERRY_CACHE_DIR");
  options.rules.data_dir = environment("OPFERRY_DATA_DIR");
  options.report_implicit = !environment("OPFERRY_TRACE_RULES").empty();
  const auto dashes = std::find(words.begin(), words.end(), std::string_view("--"));
  if (dashes != words.end()) options.compiler_flags.assign(dashes + 1, words.end());

  CLI::App app("Converts PyTorch C++/CUDA extensions to another framework.", "opferry");
  app.set_version_flag("--version", "opferry " OPFERRY_VERSION);
  app.require_subcommand(1);
  const CLI::App* const convert_command = add_convert(app, convert);

  std::string api;
  std::string file;
  CLI::App& rules =
      *app.add_subcommand("rules", "Look at or check rule tables")->require_subcommand(1);
  rules.fallthrough();
  add_rule_options(rules, options.rules);
  const CLI::App* const list = rules.add_subcommand("list", "List the APIs that have a rule");
  CLI::App* const explain = rules.add_subcommand("explain", "Show the rules for an API");
  explain->add_option("api", api, "Such as at::Tensor::size")->required();
  rules.add_subcommand("check", "Validate a rule file")->add_option("file", file)->required();
  app.footer(kExamples);

  try {
    app.parse(static_cast<int>(dashes - words.begin()), words.data());
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kDone : kFailed;
  }
  if (convert_command->parsed()) return run_convert(std::move(convert));
  if (list->parsed()) return run_rules_list(options.rules);
  if (explain->parsed()) return run_rules_explain(options.rules, api);
  return run_rules_check(file);
}

}  // namespace
}  // namespace opferry::cli

int main(int argc, char** argv) {
  try {
    return opferry::cli::run({argv, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "opferry: error: %s\n", error.what());
    return opferry::cli::kFailed;
  }
}
