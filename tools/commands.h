#pragma once

// Each subcommand as a function of its parsed arguments, so that main.cpp only parses.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "opferry/convert.h"
#include "opferry/settings.h"

namespace opferry::cli {

enum ExitStatus : std::uint8_t { kDone = 0, kIncomplete = 1, kFailed = 2 };

/// Each is empty unless it is asked for.
struct ReportFiles {
  std::filesystem::path json;
  std::filesystem::path page;
};

struct ConvertCommand {
  std::filesystem::path output;
  bool in_place = false;
  bool diff = false;
  ReportFiles reports;
  bool verbose = false;
  bool lists_all = false;
  bool dry_run = false;
  std::vector<std::filesystem::path> restored;
};

struct CheckCommand {
  bool fix = false;
  bool is_hook = false;
  std::optional<FailOn> fail_on;
  std::string format;  ///< Empty for text that is cut short when it is long.
  bool lists_all = false;
  std::filesystem::path stdin_name = "stdin.cpp";
  ReportFiles reports;
};

ExitStatus run_convert(const ConvertCommand& command, Options options);
ExitStatus run_edits(const std::filesystem::path& port);
ExitStatus run_check(const CheckCommand& command, Options options);
ExitStatus run_compare(const std::vector<std::string>& arguments, const Options& options);
ExitStatus run_doctor(Options options);
ExitStatus run_language_server(Options options);

ExitStatus run_rules_list(const RuleOptions& options);
ExitStatus run_rules_explain(const Options& options, const std::string& api);
ExitStatus run_rules_check(const std::filesystem::path& file);
ExitStatus run_rule_examples(const std::filesystem::path& file, const Options& options);

}  // namespace opferry::cli
