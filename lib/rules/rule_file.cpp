#include "lib/rules/rule_file.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <set>

#include "lib/base/yaml.h"
#include "opferry/error.h"

namespace opferry {
namespace {

using Entry = YamlEntry;

constexpr std::string_view kFormatVersion = "1";

constexpr std::array<std::pair<std::string_view, std::optional<UseKind>>, 12> kSubjectKeys = {{
    {"function", UseKind::kFunction},
    {"method", UseKind::kMethod},
    {"operator", UseKind::kOperator},
    {"field", UseKind::kField},
    {"constructor", UseKind::kConstructor},
    {"conversion", UseKind::kConversion},
    {"type", UseKind::kType},
    {"constant", UseKind::kConstant},
    {"macro", UseKind::kMacro},
    {"header", UseKind::kHeader},
    {"launch", UseKind::kLaunch},
    {"api", std::nullopt},
}};

/// Those that name a package which needs PyTorch.
bool is_package_key(std::string_view key) {
  return key == "python_import" || key == "python_requirement";
}

/// Those that take a dotted name of any package.
bool is_name_key(std::string_view key) { return key == "python" || key == "python_build"; }

bool is_python_key(std::string_view key) {
  return is_package_key(key) || is_name_key(key) ||
         llvm::is_contained(
             {"python_module", "python_method", "python_attribute", "python_set", "python_del"},
             key);
}

bool is_name(llvm::StringRef text) {
  return !text.empty() && !llvm::isDigit(text.front()) &&
         llvm::all_of(text, [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

/// Whether `text` is two or more names with dots between, of which the last may be `wildcard`.
bool is_dotted_name(llvm::StringRef text, llvm::StringRef wildcard) {
  const auto [start, last] = text.rsplit('.');
  return llvm::all_of(llvm::split(start, '.'), is_name) &&
         (is_name(last) || (!last.empty() && last == wildcard));
}

bool is_distribution_name(llvm::StringRef text) {
  return !text.empty() && llvm::all_of(text, [](char c) {
    return llvm::isAlnum(c) || llvm::is_contained({'-', '_', '.'}, c);
  });
}

class RuleReader {
 public:
  explicit RuleReader(const Entry& row) : row_(row), entries_(row.members()) {}

  Rule read() {
    const bool is_python =
        llvm::any_of(entries_, [](const Entry& entry) { return is_python_key(entry.key); });
    for (const Entry& entry : entries_) is_python ? read_python_entry(entry) : read_entry(entry);
    if (rule_.id.empty()) at("id").fail("is missing");
    if (rule_.subjects.empty() && !is_python) {
      at("function").fail("is missing, and so are 'method', 'type' and the other kinds");
    }
    check_outcome();
    check_labels();
    if (rule_.to) check_template();
    rule_.origin = fmt::format("{}:{}", *row_.file_name, row_.mark.line + 1);
    return std::move(rule_);
  }

 private:
  /// The entry for `key`; if there is none, one that points at the rule.
  Entry at(const std::string& key) const {
    const auto found = llvm::find_if(entries_, [&](const Entry& e) { return e.key == key; });
    return found != entries_.end() ? *found : Entry{row_.file_name, row_.mark, key, {}};
  }

  void read_entry(const Entry& entry) {
    const std::string& key = entry.key;
    const auto* subject =
        llvm::find_if(kSubjectKeys, [&](auto known) { return known.first == key; });
    if (subject != kSubjectKeys.end()) {
      for (std::string& name : entry.names()) {
        if (key == "launch" && name != "kernel") entry.fail("expected 'kernel'");
        rule_.subjects.push_back({subject->second, std::move(name)});
      }
    } else if (key == "id") {
      rule_.id = entry.nonempty_text();
    } else if (key == "external") {
      rule_.external = entry.flag();
    } else if (key == "params") {
      rule_.params = entry.texts();
    } else if (key == "overloads") {
      rule_.overloads = entry.texts();
      if (rule_.overloads.empty()) entry.fail("must not be empty");
    } else if (key == "when" || key == "unless") {
      for (const Entry& fact : entry.members()) {
        (key == "when" ? rule_.when : rule_.unless)[fact.key] = fact.names();
      }
    } else if (key == "defaults") {
      for (const Entry& value : entry.members()) rule_.defaults[value.key] = value.text();
    } else if (key == "ignore") {
      rule_.ignore = entry.texts();
    } else if (key == "to") {
      rule_.to = read_template(entry);
    } else if (key == "scope") {
      rule_.scope = entry.nonempty_text();
    } else if (key == "keep") {
      if (!entry.flag()) entry.fail("can only be true");
      keeps_ = true;
    } else if (key == "unsupported") {
      rule_.unsupported = entry.nonempty_text();
    } else if (key == "hint") {
      rule_.hint = entry.nonempty_text();
    } else if (key == "caveat") {
      rule_.caveat = entry.nonempty_text();
    } else if (key == "include") {
      rule_.includes = entry.names();
    } else if (key == "examples") {
      for (const Entry& example : entry.items()) check_example(example);
    } else {
      entry.fail("is not a key of a rule");
    }
  }

  void read_python_entry(const Entry& entry) {
    const std::string& key = entry.key;
    if (is_python_key(key)) {
      for (std::string& name : entry.names()) {
        check_python_name(entry, name);
        rule_.python.subjects.emplace_back(key, std::move(name));
      }
    } else if (key == "to") {
      if (llvm::any_of(entries_, [](const Entry& other) { return is_package_key(other.key); }))
        entry.fail("a rule about a package has 'unsupported' or 'keep'");
      rule_.python.to = entry.text();
      if (!is_dotted_name(rule_.python.to, "$name")) {
        entry.fail("expected a module and a name in it, which may be $name");
      }
    } else if (key == "add_on") {
      rule_.python.is_add_on = entry.flag();
    } else if (llvm::is_contained({"id", "keep", "unsupported", "hint", "caveat", "examples"},
                                  key)) {
      read_entry(entry);
    } else {
      entry.fail("is not a key of a rule about Python");
    }
  }

  static void check_python_name(const Entry& entry, const std::string& name) {
    if (entry.key == "python_requirement") {
      if (!is_distribution_name(name))
        entry.fail(fmt::format("'{}' is not the name of a distribution", name));
    } else if (is_name_key(entry.key) || entry.key == "python_import") {
      if (!is_name(name) && !is_dotted_name(name, is_name_key(entry.key) ? "*" : ""))
        entry.fail(fmt::format("'{}' is not a dotted name", name));
    } else if (!name.starts_with("torch.") || !is_dotted_name(name, "")) {
      entry.fail(fmt::format("'{}' is not a dotted name that starts with 'torch.'", name));
    }
  }

  static Template read_template(const Entry& entry) {
    const std::string text = entry.text();
    try {
      return Template::parse(text);
    } catch (const Error& error) {
      entry.fail(error.what());
    }
  }

  static void check_example(const Entry& example) {
    if (example.value.IsScalar()) return;
    const std::vector<Entry> members = example.members();
    if (members.size() != 1 || (members[0].key != "gpu" && members[0].key != "compile")) {
      example.fail("an example is text, or one 'gpu' or 'compile' key with text");
    }
    members[0].nonempty_text();
  }

  void check_outcome() const {
    const bool refuses = !rule_.unsupported.empty();
    const bool rewrites = rule_.to.has_value() || !rule_.python.to.empty();
    if (llvm::count(std::array{rewrites, keeps_, refuses}, true) != 1) {
      at("to").fail("a rule needs exactly one of 'to', 'keep' and 'unsupported'");
    }
    if (refuses && rule_.hint.empty()) at("hint").fail("is required with 'unsupported'");
    if (refuses && !rule_.caveat.empty()) at("caveat").fail("cannot go with 'unsupported'");
  }

  bool is_parameter(const std::string& label) const {
    return rule_.params && llvm::is_contained(*rule_.params, label);
  }

  void check_labels() const {
    for (const std::string& label : rule_.params.value_or(std::vector<std::string>())) {
      if (!is_name(label) || llvm::count(*rule_.params, label) > 1 ||
          llvm::is_contained({"self", "args", "targs"}, label)) {
        at("params").fail(fmt::format("'{}' is repeated, reserved or not a name", label));
      }
    }
    const auto check = [&](const std::string& key, const auto& labels) {
      for (const std::string& label : labels) {
        const bool is_any = label == "args" && (key == "when" || key == "unless");
        if (label != "self" && !is_any && !is_parameter(label)) {
          at(key).fail(fmt::format("'{}' is not one of 'params'", label));
        }
      }
    };
    check("when", llvm::make_first_range(rule_.when));
    check("unless", llvm::make_first_range(rule_.unless));
    check("defaults", llvm::make_first_range(rule_.defaults));
    check("ignore", rule_.ignore);
  }

  /// Each argument must be evaluated once: neither repeated, nor dropped unawares.
  void check_template() const {
    const Entry to = at("to");
    std::multiset<std::string> used;
    for (const auto& [name, is_placeholder] : rule_.to->parts) {
      if (!is_placeholder) continue;
      if (!is_parameter(name) && !llvm::is_contained({"self", "args", "targs", "name"}, name)) {
        to.fail(fmt::format("'${}' is not one of 'params'", name));
      }
      used.insert(name);
    }
    const auto expect_once = [&](const std::string& label, std::size_t count) {
      if (count > 1) to.fail(fmt::format("would evaluate '{}' more than once", label));
      const auto when = rule_.when.find(label);
      const bool is_omitted =
          when != rule_.when.end() && when->second == std::vector<std::string>{"omitted"};
      if (count == 0 && !is_omitted && !llvm::is_contained(rule_.ignore, label)) {
        to.fail(fmt::format("drops '{}'; use ${} or list it under 'ignore'", label, label));
      }
    };
    if (llvm::any_of(
            std::array{UseKind::kMethod, UseKind::kOperator, UseKind::kField, UseKind::kConversion},
            [&](UseKind kind) { return rule_.has_subject(kind); })) {
      expect_once("self", used.count("self"));
    }
    if (used.count("args") > 1) to.fail("would evaluate 'args' more than once");
    for (const std::string& label : rule_.params.value_or(std::vector<std::string>())) {
      expect_once(label, used.count(label) + used.count("args"));
    }
  }

  const Entry& row_;
  std::vector<Entry> entries_;
  Rule rule_;
  bool keeps_ = false;
};

std::vector<Entry> rows_of(const Entry& document) {
  if (document.value.IsSequence()) return document.items();
  if (!document.value.IsMap()) document.fail("expected 'version' and a list of 'rules'");
  const std::vector<Entry> members = document.members();
  const auto find = [&](const std::string& key) {
    const auto found = llvm::find_if(members, [&](const Entry& e) { return e.key == key; });
    if (found == members.end())
      Entry{document.file_name, document.mark, key, {}}.fail("is missing");
    return *found;
  };
  for (const Entry& member : members) {
    if (member.key != "version" && member.key != "rules")
      member.fail("is not a key of a rule file");
  }
  find("version").expect_version(kFormatVersion);
  return find("rules").items();
}

}  // namespace

std::vector<Rule> parse_rule_file(const std::string& file_name, const std::string& text,
                                  YamlSource source) {
  std::vector<Rule> rules;
  std::set<std::string> ids;
  for (const Entry& document : parse_yaml(file_name, text, "rules", source)) {
    for (const Entry& row : rows_of(document)) {
      rules.push_back(RuleReader(row).read());
      if (source == YamlSource::kUser) rules.back().yaml = YAML::Dump(row.value);
      if (!ids.insert(rules.back().id).second) {
        Entry{&file_name, row.mark, "id", {}}.fail(
            fmt::format("'{}' is used twice", rules.back().id));
      }
    }
  }
  return rules;
}

}  // namespace opferry
