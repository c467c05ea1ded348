#include "lib/rules/rule_table.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <set>

#include "lib/base/shipped_files.h"
#include "lib/cache/cache.h"
#include "lib/rules/rule_file.h"
#include "matchers/api_name.h"
#include "opferry/error.h"

namespace opferry {
namespace {

/// File names with their texts, in the order they are tried.
using Tables = std::vector<std::pair<std::string, std::string>>;

/// Examples are half of a table's text, and a conversion needs none. Each line keeps its number.
std::string without_examples(llvm::StringRef table) {
  std::string text;
  bool is_example = false;
  for (const llvm::StringRef line : llvm::split(table, '\n')) {
    is_example = line.starts_with("    examples:") ||
                 (is_example && (line.empty() || line.starts_with("     ")));
    text.append(is_example ? "" : line).push_back('\n');
  }
  return text;
}

std::vector<Rule> parse_built_in(const Tables& tables, YamlSource source) {
  std::vector<Rule> rules;
  std::set<std::string> ids;
  for (const auto& [name, text] : tables) {
    const std::string needed = source == YamlSource::kShipped ? without_examples(text) : text;
    for (Rule& rule : parse_rule_file(name, needed, source)) {
      if (!ids.insert(rule.id).second) {
        throw Error(fmt::format("{}: key 'id': '{}' is used twice", rule.origin, rule.id));
      }
      rules.push_back(std::move(rule));
    }
  }
  return rules;
}

std::vector<Rule> built_in_rules(const Target& target, const fs::path& data_dir,
                                 const Cache* cache) {
  Tables tables;
  for (const std::string& folder : target.rule_folders) {
    for (auto& [name, text] : shipped_files(data_dir, folder)) {
      if (name.ends_with(".yaml"))
        tables.emplace_back(fmt::format("{}/{}", folder, name), std::move(text));
    }
  }
  if (cache == nullptr) return parse_built_in(tables, YamlSource::kUser);
  const YamlSource source = data_dir.empty() ? YamlSource::kShipped : YamlSource::kUser;
  return cache->remember<std::vector<Rule>>(
      Cache::name("rules", tables), [&](FileStamps&) { return parse_built_in(tables, source); });
}

}  // namespace

RuleTable RuleTable::load(const Target& target, const RuleOptions& options, const Cache* cache) {
  std::vector<Rule> rules;
  std::set<std::string> ids;
  const auto add = [&](std::vector<Rule> table) {
    for (Rule& rule : table) {
      if (ids.insert(rule.id).second) rules.push_back(std::move(rule));
    }
  };
  for (const fs::path& file : llvm::reverse(options.files))
    add(parse_rule_file(file, read_file(file)));
  for (Rule& rule : rules) rule.is_users = true;
  add(built_in_rules(target, options.data_dir, cache));
  return RuleTable(std::move(rules));
}

RuleTable::RuleTable(std::vector<Rule> rules) : rules_(std::move(rules)) {
  for (const auto& [i, rule] : llvm::enumerate(rules_)) {
    for (const auto& [j, subject] : llvm::enumerate(rule.subjects)) {
      std::string key = api_key(subject.name);
      if (key.ends_with('*') && !key.ends_with("operator*")) {
        key.pop_back();
        prefixes_.emplace_back(std::move(key), Row{i, j});
      } else {
        if (subject.kind == UseKind::kMacro && (rule.to || !rule.unsupported.empty()))
          macros_.insert(key);
        exact_.emplace(std::move(key), Row{i, j});
      }
    }
  }
  llvm::stable_sort(prefixes_,
                    [](const auto& a, const auto& b) { return a.first.size() > b.first.size(); });
}

std::vector<RuleTable::Candidate> RuleTable::candidates(UseKind kind,
                                                        const std::vector<std::string>& names,
                                                        bool external) const {
  std::vector<Candidate> found;
  const auto consider = [&](Row row, const std::string* api) {
    const Rule& rule = rules_[row.rule];
    const Rule::Subject& subject = rule.subjects[row.subject];
    if (rule.external == external && subject.kind.value_or(kind) == kind) {
      found.push_back({&rule, api != nullptr ? *api : subject.name, api == nullptr});
    }
  };
  for (const std::string& name : names) {
    for (const auto& [key, row] : llvm::make_range(exact_.equal_range(api_key(name)))) {
      consider(row, nullptr);
    }
  }
  // `intrusive_ptr<Work>` says more than `intrusive_ptr`.
  if (kind == UseKind::kType)
    std::ranges::stable_partition(found,
                                  [](const Candidate& row) { return row.api.ends_with('>'); });
  for (const std::string& name : names) {
    const std::string key = api_key(name);
    for (const auto& [prefix, row] : prefixes_) {
      if (key.starts_with(prefix)) consider(row, &name);
    }
  }
  return found;
}

}  // namespace opferry
