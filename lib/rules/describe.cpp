// The public view of the rule tables.

#include <llvm/ADT/STLExtras.h>

#include "lib/base/files.h"
#include "lib/rules/rule_file.h"
#include "lib/rules/rule_table.h"
#include "matchers/api_name.h"
#include "opferry/rules.h"

namespace opferry {
namespace {

bool names(const std::string& subject, std::string_view api) {
  const std::string key = api_key(subject);
  const std::string wanted = api_key(api);
  if (key == wanted || key.ends_with("::" + wanted) || "<" + key + ">" == wanted) return true;
  if (key.ends_with("." + wanted)) return true;
  return (key.ends_with("::*") || key.ends_with(".*")) &&
         wanted.starts_with(key.substr(0, key.size() - 1));
}

}  // namespace

std::vector<RuleDescription> list_rules(const RuleOptions& options) {
  const RuleTable table = RuleTable::load(find_target(options), options);
  std::vector<RuleDescription> descriptions;
  for (const Rule& rule : table.rules()) {
    descriptions.push_back(
        {.id = rule.id, .status = rule.status(), .origin = rule.origin, .yaml = rule.yaml});
    for (const Rule::Subject& subject : rule.subjects) {
      descriptions.back().apis.push_back(subject.name);
    }
    for (const auto& [key, name] : rule.python.subjects) {
      if (!llvm::is_contained(descriptions.back().apis, name))
        descriptions.back().apis.push_back(name);
    }
  }
  return descriptions;
}

std::vector<RuleDescription> explain_api(const RuleOptions& options, std::string_view api) {
  std::vector<RuleDescription> descriptions = list_rules(options);
  std::erase_if(descriptions, [&](const RuleDescription& rule) {
    return rule.id != api &&
           llvm::none_of(rule.apis, [&](const std::string& name) { return names(name, api); });
  });
  return descriptions;
}

std::size_t check_rule_file(const std::filesystem::path& file) {
  return parse_rule_file(file, read_file(file)).size();
}

}  // namespace opferry
