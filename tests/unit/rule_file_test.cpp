#include "lib/rules/rule_file.h"

#include <gmock/gmock.h>

#include "lib/rules/rule_table.h"
#include "opferry/error.h"

namespace opferry {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(RuleFile, NamesTheLineAndKeyOfEachMistake) {
  const std::string head = "version: 1\nrules:\n  - id: r\n    method: at::Tensor::size\n";
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {head + "    too: f($self)\n", "f.yaml:5:5: key 'too': is not a key"},
      {head + "    to: f($self, $dim)\n", "f.yaml:5:5: key 'to': '$dim' is not one of 'params'"},
      {head + "    to: f($self, $self)\n", "would evaluate 'self' more than once"},
      {head + "    params: [dim]\n    to: f($self)\n", "f.yaml:6:5: key 'to': drops 'dim'"},
      {head + "    params: [dim]\n    to: f($self, $dim, $args)\n", "'dim' more than once"},
      {head + "    to: f($self\n", "key 'to': unbalanced '('"},
      {head + "    to: f($self, $)\n", "key 'to': '$' must be followed by a name"},
      {head + "    keep: true\n    to: f($self)\n", "exactly one of"},
      {head + "    keep: true\n    keep: true\n", "f.yaml:6:5: key 'keep': is given twice"},
      {head + "    unsupported: no\n", "f.yaml:3:5: key 'hint': is required"},
      {head + "    keep: true\n    when: {dim: integer}\n", "f.yaml:6:5: key 'when'"},
      {head + "    keep: true\n    params: dim\n", "key 'params': expected a list"},
      {head + "    keep: true\n    examples: [{cpu: x}]\n", "key 'examples'"},
      {head + "    keep: true\n  - {id: r, type: at::T, keep: true}\n",
       "f.yaml:6:5: key 'id': 'r' is used twice"},
      {"version: 2\nrules: []\n", "f.yaml:1:1: key 'version': this release reads version 1"},
      {"rules: []\n", "key 'version': is missing"},
      {"- {type: at::T, keep: true}\n", "key 'id': is missing"},
      {"version: 1\nrules: [\n", "f.yaml:3:1: not valid YAML"},
      {std::string(100000, '['), "f.yaml:1:1: lists and keys are nested too deeply"},
      {"", "f.yaml:1:1: key 'rules'"},
  };
  for (const auto& [text, message] : mistakes) {
    EXPECT_THAT([&] { parse_rule_file("f.yaml", text); }, ThrowsMessage<Error>(HasSubstr(message)))
        << text;
  }
}

TEST(Template, KnowsWhenItNeedsParentheses) {
  for (const char* postfix : {"a::b", "f($x + 1)", "f<$t, 2>($x)->y[0]", "a<b<c>>::d", "\"a+b\""}) {
    EXPECT_TRUE(Template::parse(postfix).is_postfix) << postfix;
  }
  for (const char* loose : {"!$x", "$x < 1", "*$x", "(int)$x", "f($x) ? 1 : 0", "$x >> 1"}) {
    EXPECT_FALSE(Template::parse(loose).is_postfix) << loose;
  }
  EXPECT_TRUE(Template::parse("T{$a, $b}").has_bare_comma);
  EXPECT_TRUE(Template::parse("f<int, 2>($a)").has_bare_comma);
  EXPECT_FALSE(Template::parse("f({$a, $b})").has_bare_comma);
}

TEST(RuleTable, TriesExactNamesAndThenTheLongestPrefix) {
  const RuleTable table(parse_rule_file("f.yaml", R"(
- {id: short, api: "torch::*", unsupported: a, hint: b}
- {id: long, api: "at::nn::*", unsupported: a, hint: b}
- {id: exact, function: c10::nn::f, keep: true}
- {id: other-kind, type: at::nn::f, keep: true}
- {id: times, operator: "at::nn::T::operator*", keep: true}
)"));
  const auto ids = [&](UseKind kind, const std::string& name) {
    std::vector<std::string> found;
    for (const auto& row : table.candidates(kind, {name})) found.push_back(row.rule->id);
    return found;
  };
  EXPECT_THAT(ids(UseKind::kFunction, "torch::headeronly::nn::f"),
              testing::ElementsAre("exact", "long", "short"));
  EXPECT_THAT(ids(UseKind::kOperator, "at::nn::T::operator+"),
              testing::ElementsAre("long", "short"));
  EXPECT_THAT(ids(UseKind::kFunction, "mine::nn::f"), testing::IsEmpty());
}

}  // namespace
}  // namespace opferry
