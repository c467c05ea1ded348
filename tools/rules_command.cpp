#include <fmt/format.h>

#include "opferry/explain.h"
#include "opferry/report.h"
#include "tools/commands.h"
#include "tools/terminal.h"

namespace opferry::cli {
namespace {

/// Of a name that has no rule, and got no finding when it was tried.
std::string_view fate_of(std::string_view api) {
  if (api.starts_with("torch.")) return "its uses are left as they are";
  if (api.find('.') != std::string_view::npos)
    return "give its full name, from 'torch.' on, if it is PyTorch's";
  return "its uses are unsupported";
}

}  // namespace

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

ExitStatus run_rules_explain(const Options& options, const std::string& api) {
  std::vector<RuleDescription> rules = explain_api(options.rules, api);
  const std::optional<Finding> trial = try_python_name(api, options);
  if (trial) {
    print(stdout, fmt::format("# {} [{}]\n", describe(*trial), trial->code));
    if (!trial->hint.empty()) print(stdout, fmt::format("# hint: {}\n", trial->hint));
    // Of the rules that name it, this is the one in force.
    if (!trial->rule.empty()) rules = explain_api(options.rules, trial->rule);
  }
  for (const RuleDescription& rule : rules)
    print(stdout, fmt::format("# {}\n{}\n\n", rule.origin, rule.yaml));
  if (!rules.empty() || (trial && trial->status < Status::kUnsupported)) return kDone;
  if (!trial) print(stdout, fmt::format("No rule names '{}', so {}.\n", api, fate_of(api)));
  return kIncomplete;
}

ExitStatus run_rules_check(const std::filesystem::path& file) {
  const std::size_t count = check_rule_file(file);
  print(stdout, fmt::format("{}: {} valid rule{}\n", file.string(), count, count == 1 ? "" : "s"));
  return kDone;
}

}  // namespace opferry::cli
