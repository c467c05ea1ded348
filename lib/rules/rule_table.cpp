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

struct Table {
  std::size_t rank;  ///< Its place in the order in which tables are tried.
  std::string name;
  std::string text;

  /// Each key that makes a rule one about Python starts with this word.
  bool may_have_python() const { return llvm::StringRef(text).contains("python"); }
};

using Tables = std::vector<Table>;
using ParsedTables = std::map<std::size_t, std::vector<Rule>>;  ///< By rank.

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

Tables built_in_tables(const Target& target, const fs::path& data_dir) {
  Tables tables;
  for (const std::string& folder : target.rule_folders) {
    for (auto& [name, text] : shipped_files(data_dir, folder)) {
      if (name.ends_with(".yaml"))
        tables.push_back({tables.size(), fmt::format("{}/{}", folder, name), std::move(text)});
    }
  }
  return tables;
}

ParsedTables parse_tables(const Tables& tables, YamlSource source, const Cache* cache) {
  const auto parse = [&] {
    ParsedTables parsed;
    for (const auto& [rank, name, text] : tables) {
      parsed[rank] = parse_rule_file(
          name, source == YamlSource::kShipped ? without_examples(text) : text, source);
    }
    return parsed;
  };
  if (cache == nullptr) return parse();
  return cache->remember<ParsedTables>(Cache::name("rules", tables),
                                       [&](FileStamps&) { return parse(); });
}

/// Of several rules with one id, that of the last file.
std::vector<Rule> users_rules(const std::vector<fs::path>& files) {
  std::vector<Rule> rules;
  std::set<std::string> ids;
  for (const fs::path& file : llvm::reverse(files)) {
    for (Rule& rule : parse_rule_file(file, read_file(file))) {
      rule.is_users = true;
      if (ids.insert(rule.id).second) rules.push_back(std::move(rule));
    }
  }
  return rules;
}

/// The user's `rules`, and then the built-in ones that they do not replace.
std::vector<Rule> stacked(std::vector<Rule> rules, ParsedTables built_in) {
  std::set<std::string> replaced;
  for (const Rule& rule : rules) replaced.insert(rule.id);
  std::set<std::string> ids;
  for (auto& [rank, table] : built_in) {
    for (Rule& rule : table) {
      if (!ids.insert(rule.id).second)
        throw Error(fmt::format("{}: key 'id': '{}' is used twice", rule.origin, rule.id));
      if (!replaced.contains(rule.id)) rules.push_back(std::move(rule));
    }
  }
  return rules;
}

std::vector<Rule> about_python(std::vector<Rule> rules) {
  std::erase_if(rules, [](const Rule& rule) { return rule.python.subjects.empty(); });
  return rules;
}

}  // namespace

RuleTable RuleTable::load(const Target& target, const RuleOptions& options, const Cache* cache) {
  const YamlSource source =
      cache != nullptr && options.data_dir.empty() ? YamlSource::kShipped : YamlSource::kUser;
  std::vector<Rule> users = users_rules(options.files);
  Tables with_python;
  Tables others;
  for (Table& table : built_in_tables(target, options.data_dir))
    (table.may_have_python() ? with_python : others).push_back(std::move(table));
  ParsedTables parsed = parse_tables(with_python, source, cache);

  std::vector<Rule> python_rules = about_python(stacked(users, parsed));
  auto read_the_rest = [source, cache, users = std::move(users), parsed = std::move(parsed),
                        others = std::move(others)]() mutable {
    parsed.merge(parse_tables(others, source, cache));
    return index_of(stacked(std::move(users), std::move(parsed)));
  };
  RuleTable table(std::move(python_rules),
                  std::async(std::launch::deferred, std::move(read_the_rest)));
  if (source == YamlSource::kUser) std::ignore = table.all();  // These tables may have mistakes.
  return table;
}

RuleTable::RuleTable(std::vector<Rule> rules)
    : python_rules_(about_python(rules)),
      all_(std::async(std::launch::deferred, index_of, std::move(rules))) {}

RuleTable::RuleTable(std::vector<Rule> python_rules, std::shared_future<Index> all)
    : python_rules_(std::move(python_rules)), all_(std::move(all)) {}

RuleTable::Index RuleTable::index_of(std::vector<Rule> rules) {
  Index index = {.rules = std::move(rules)};
  for (const auto& [i, rule] : llvm::enumerate(index.rules)) {
    for (const auto& [j, subject] : llvm::enumerate(rule.subjects)) {
      index.rows.push_back({i, j});
      const bool is_exact = index.subjects.add(subject);
      if (is_exact && subject.kind == UseKind::kMacro && (rule.to || !rule.unsupported.empty()))
        index.macros.insert(api_key(subject.name));
    }
  }
  return index;
}

std::vector<RuleTable::Candidate> RuleTable::candidates(UseKind kind,
                                                        const std::vector<std::string>& names,
                                                        bool external) const {
  const Index& index = all();
  std::vector<Candidate> found;
  const auto consider = [&](std::size_t number, const std::string* api) {
    const Row row = index.rows[number];
    const Rule& rule = index.rules[row.rule];
    if (rule.external == external)
      found.push_back(
          {&rule, api != nullptr ? *api : rule.subjects[row.subject].name, api == nullptr});
  };
  for (const std::string& name : names) {
    for (const std::size_t number : index.subjects.exact(kind, name)) consider(number, nullptr);
  }
  // `intrusive_ptr<Work>` says more than `intrusive_ptr`.
  if (kind == UseKind::kType)
    std::ranges::stable_partition(found,
                                  [](const Candidate& row) { return row.api.ends_with('>'); });
  for (const std::string& name : names) {
    for (const std::size_t number : index.subjects.by_prefix(kind, name)) consider(number, &name);
  }
  return found;
}

}  // namespace opferry
