#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "opferry/convert.h"

namespace opferry::cli {

enum ExitStatus : std::uint8_t { kDone = 0, kIncomplete = 1, kFailed = 2 };

struct ConvertCommand {
  Options options;
  std::filesystem::path output;
  bool in_place = false;
  bool diff = false;
  std::filesystem::path report;
  bool verbose = false;
};

ExitStatus run_convert(ConvertCommand command);

ExitStatus run_rules_list(const RuleOptions& options);
ExitStatus run_rules_explain(const RuleOptions& options, const std::string& api);
ExitStatus run_rules_check(const std::filesystem::path& file);

}  // namespace opferry::cli
