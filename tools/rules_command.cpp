#include <fmt/format.h>

#include "tools/commands.h"
#include "tools/terminal.h"

namespace opferry::cli {

ExitStatus run_rules_list(const RuleOptions& options) {
  std::string table;
  for (const RuleDescription& rule : list_rules(options)) {
    for (const std::string& api : rule.apis) {
      table += fmt::format("{:<52} {:<12} {}\n", api, to_string(rule.status), rule.id);
    }
  }
  print(stdout, table);
  return kDone;
}

ExitStatus run_rules_explain(const RuleOptions& options, const std::string& api) {
  const std::vector<RuleDescription> rules = explain_api(options, api);
  for (const RuleDescription& rule : rules) {
    print(stdout, fmt::format("# {}\n{}\n\n", rule.origin, rule.yaml));
  }
  if (!rules.empty()) return kDone;
  print(stdout, fmt::format("No rule names '{}', so its uses are unsupported.\n", api));
  return kIncomplete;
}

ExitStatus run_rules_check(const std::filesystem::path& file) {
  const std::size_t count = check_rule_file(file);
  print(stdout, fmt::format("{}: {} valid rule{}\n", file.string(), count, count == 1 ? "" : "s"));
  return kDone;
}

}  // namespace opferry::cli
