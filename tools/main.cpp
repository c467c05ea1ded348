#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <span>

#include "opferry/error.h"
#include "opferry/version.h"
#include "opferry/worker.h"
#include "tools/commands.h"
#include "tools/terminal.h"

namespace opferry::cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  opferry convert my_ext -o my_ext_ported
  opferry edits my_ext_ported
  opferry compare my_ext my_ext_ported -- -m pytest tests
  opferry check csrc --fail-on unsupported
  opferry rules explain at::Tensor::size
  opferry doctor

Exit status: 0 done; 1 something is left unsupported, unanalysed or in conflict; 2 could not run.)";

constexpr const char* kConvertExamples =
    R"(Compiler flags for the project's files follow '--'. Examples:
  opferry convert my_ext -o my_ext_ported --verify
  opferry convert my_ext -o my_ext_ported --dry-run     preview a sync with a newer my_ext
  opferry convert csrc/ops.cpp --diff -- -DWITH_CUDA -Ithird_party/include)";

constexpr const char* kCheckExamples =
    R"(Compiler flags for the project's files follow '--'. Examples:
  opferry check csrc --fix                    convert what a merge brought into a port
  opferry check . --fail-on unsupported       keep a PyTorch project portable
  opferry check - --stdin-filename a.cu --fix < a.cu)";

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

/// What every command that parses takes.
void add_parse_options(CLI::App& command, Options& options) {
  add_values(command, "-e,--exclude", "GLOB", options.excludes, "Leave matching files as they are");
  add_rule_options(command, options.rules);
  add_path(command, "-p", "BUILD_DIR", options.compile_database,
           "The folder with compile_commands.json");
  add_path(command, "--torch-root", "DIR", options.torch_root,
           "The PyTorch whose headers are read");
  command
      .add_option("-j,--jobs", options.jobs, "Files to parse at once; by default one for each core")
      ->check(CLI::Range(1U, 4096U).description(""))
      ->type_name("N");
  const auto set_limit = [&options](unsigned seconds) {
    options.time_limit = std::chrono::seconds(seconds);
  };
  command
      .add_option_function<unsigned>("--timeout", set_limit, "Processor time allowed for one file")
      ->check(CLI::Range(1U, 86400U).description(""))
      ->type_name("SECONDS");
}

void add_inputs(CLI::App& command, Options& options, ReportFiles& reports) {
  add_values(command, "paths", "PATH", options.inputs, "Files and folders")
      ->expected(0, -1)
      ->allow_extra_args();
  add_values(command, "-i,--input", "PATH", options.inputs, "Another way to name one");
  add_path(command, "--report", "FILE.json", reports.json, "Also write the findings as JSON");
  add_path(command, "--html", "FILE", reports.page, "Also write them as a page for a browser");
  command.add_flag("--assume-upstream", options.assume_upstream,
                   "In a port, take lines of unknown origin for PyTorch's");
}

CLI::App* add_convert(CLI::App& app, ConvertCommand& convert, Options& options) {
  CLI::App& command = *app.add_subcommand("convert", "Convert files or a project");
  add_path(command, "-o,--output", "DIR", convert.output,
           "Mirror the input into this folder, or merge it with the port there");
  command.add_flag("--in-place", convert.in_place, "Edit the input itself");
  command.add_flag("--diff", convert.diff, "Print the changes and write nothing");
  command.add_flag("-n,--dry-run", convert.dry_run,
                   "Name the files that would change, and write nothing");
  add_values(command, "--restore", "PATH", convert.restored,
             "Save and drop your edits to this file or folder of the port");
  command.add_flag("--verify", options.verify, "Compile the result as its build would");
  command.add_flag("--all", convert.lists_all, "List every finding, however many there are");
  command.add_flag("-v,--verbose", convert.verbose, "The same, with the uses that were converted");
  add_inputs(command, options, convert.reports);
  add_parse_options(command, options);
  return command.footer(kConvertExamples);
}

CLI::App* add_check(CLI::App& app, CheckCommand& check, Options& options) {
  CLI::App& command =
      *app.add_subcommand("check", "Find PyTorch code, or code that would not convert");
  command.add_flag("--fix,!--no-fix", check.fix, "Convert what is found, in place")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  const auto set_fail_on = [&check](const std::string& word) {
    check.fail_on = word == "any" ? FailOn::kAny : FailOn::kUnsupported;
  };
  command.add_option_function<std::string>("--fail-on", set_fail_on, "Which uses give status 1")
      ->check(CLI::IsMember({"any", "unsupported"}));
  command.add_flag("--hook", check.is_hook,
                   "Do not fix a project that fails only on unsupported uses");
  command.add_option("--format", check.format, "How to print the findings")
      ->check(CLI::IsMember({"text", "json", "sarif", "github"}));
  command.add_flag("--all", check.lists_all, "List every finding, however many there are");
  add_path(command, "--stdin-filename", "PATH", check.stdin_name, "The file that '-' stands for");
  add_inputs(command, options, check.reports);
  add_parse_options(command, options);
  return command.footer(kCheckExamples);
}

Options options_from_environment() {
  Options options;
  options.cache_dir = environment("OPFERRY_CACHE_DIR");
  options.rules.data_dir = environment("OPFERRY_DATA_DIR");
  options.report_implicit = !environment("OPFERRY_TRACE_RULES").empty();
  if (const std::string_view limit = environment("OPFERRY_CACHE_MIB"); !limit.empty()) {
    std::uint32_t mebibytes = 0;
    const auto [end, error] = std::from_chars(limit.begin(), limit.end(), mebibytes);
    if (error != std::errc() || end != limit.end())
      throw Error("OPFERRY_CACHE_MIB must be a whole number");
    options.cache_bytes = std::uint64_t{mebibytes} << 20U;
  }
  return options;
}

ExitStatus run(std::span<char*> words) {
  Options options = options_from_environment();
  // Its options belong to the Python that does its work, and what follows its '--' is no flag.
  if (words.size() > 1 && words[1] == std::string_view("compare"))
    return run_compare({words.begin() + 2, words.end()}, options);
  const auto dashes = std::find(words.begin(), words.end(), std::string_view("--"));
  if (dashes != words.end()) options.compiler_flags.assign(dashes + 1, words.end());

  CLI::App app("Converts PyTorch C++/CUDA extensions to another framework.", "opferry");
  app.set_version_flag("--version", "opferry " + std::string(version()));
  app.require_subcommand(1);
  ConvertCommand convert;
  const CLI::App* const convert_command = add_convert(app, convert, options);
  std::filesystem::path port = ".";
  CLI::App* const edits = app.add_subcommand("edits", "Print your own edits to a port, as a patch");
  add_path(*edits, "port", "DIR", port,
           "The folder that was given to convert -o; by default this one");
  app.add_subcommand("compare", "Run a project and its port, and name the first call that differs");
  CheckCommand check;
  const CLI::App* const check_command = add_check(app, check, options);
  CLI::App* const lsp = app.add_subcommand("lsp", "Serve an editor on standard input and output");
  lsp->add_flag("--stdio")->description("The only transport; some editors insist on naming it");
  add_parse_options(*lsp, options);
  CLI::App* const doctor = app.add_subcommand("doctor", "Say what was found and what is missing");
  add_parse_options(*doctor, options);
  std::filesystem::path selftest_folder;
  CLI::App* const selftest = app.add_subcommand("selftest", "Check the runtime on your GPU");
  selftest->add_option("--target", options.rules.target, "Your framework")->type_name("NAME");
  add_path(*selftest, "-o,--output", "DIR", selftest_folder, "Only write it, for another machine");

  std::string api;
  std::string file;
  CLI::App& rules =
      *app.add_subcommand("rules", "Look at or check rule tables")->require_subcommand(1);
  rules.fallthrough();
  add_rule_options(rules, options.rules);
  const CLI::App* const list = rules.add_subcommand("list", "List the APIs that have a rule");
  CLI::App* const explain = rules.add_subcommand("explain", "Show the rules for an API");
  explain->add_option("api", api, "Such as at::Tensor::size or torch.nn.Linear")->required();
  CLI::App* const validate = rules.add_subcommand("check", "Validate a rule file");
  validate->add_option("file", file)->required();
  bool proves = false;
  validate->add_flag("--run", proves, "Also build and run its examples under both frameworks");
  app.footer(kExamples);

  try {
    app.parse(static_cast<int>(dashes - words.begin()), words.data());
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kDone : kFailed;
  }
  if (convert_command->parsed()) return run_convert(convert, std::move(options));
  if (edits->parsed()) return run_edits(port);
  if (check_command->parsed()) return run_check(check, std::move(options));
  if (lsp->parsed()) return run_language_server(std::move(options));
  if (doctor->parsed()) return run_doctor(std::move(options));
  if (selftest->parsed()) return run_selftest(selftest_folder, options);
  if (validate->parsed() && !proves) return run_rules_check(file);
  apply_settings(".", options);
  if (validate->parsed()) return run_rule_examples(file, options);
  return list->parsed() ? run_rules_list(options.rules) : run_rules_explain(options, api);
}

}  // namespace
}  // namespace opferry::cli

int main(int argc, char** argv) {
  opferry::serve_as_worker(argc, argv);
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit is then an error like a full disk.
  try {
    return opferry::cli::run({argv, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "opferry: error: %s\n", error.what());
    return opferry::cli::kFailed;
  }
}
