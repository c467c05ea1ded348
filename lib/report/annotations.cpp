// The reports that code hosts show beside the source: SARIF, and GitHub's workflow commands.

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/FormatVariadic.h>

#include <set>

#include "lib/base/encoding.h"
#include "opferry/report.h"
#include "opferry/version.h"

namespace opferry {
namespace {

namespace json = llvm::json;

std::string percent_encoded(std::string_view text, llvm::function_ref<bool(char)> is_special) {
  std::string result;
  for (const char c : text) {
    result +=
        is_special(c) ? fmt::format("%{:02X}", static_cast<unsigned char>(c)) : std::string(1, c);
  }
  return result;
}

std::string as_uri(std::string_view path) {
  return percent_encoded(
      path, [](char c) { return !llvm::isAlnum(c) && !llvm::StringRef("/-._~").contains(c); });
}

/// Both formats count columns in UTF-16 units.
std::size_t wide_column(const Finding& finding) {
  llvm::SmallVector<llvm::UTF16> units;
  llvm::convertUTF8ToUTF16String(as_utf8(finding.excerpt.substr(0, finding.column - 1)), units);
  return finding.excerpt.empty() ? finding.column : units.size() + 1;
}

std::string full_message(const Finding& finding) {
  return describe(finding) + (finding.hint.empty() ? "" : "\nHint: " + printable(finding.hint));
}

const char* level_of(const Finding& finding, const char* lowest) {
  if (finding.status == Status::kConverted) return lowest;
  return finding.status == Status::kCaveat ? "warning" : "error";
}

/// In SARIF's messages, braces stand for arguments and brackets for links.
json::Object sarif_message(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '{' || c == '}') escaped += c;
    if (c == '[' || c == ']' || c == '\\') escaped += '\\';
    escaped += c;
  }
  return json::Object{{"text", std::move(escaped)}};
}

json::Object sarif_result(const Finding& finding) {
  json::Object place{
      {"artifactLocation", json::Object{{"uri", as_uri(finding.file)}, {"uriBaseId", "SRCROOT"}}},
      {"region", json::Object{{"startLine", finding.line}, {"startColumn", wide_column(finding)}}}};
  return json::Object{
      {"ruleId", finding.code},
      {"level", level_of(finding, "note")},
      {"message", sarif_message(full_message(finding))},
      {"locations", json::Array{json::Object{{"physicalLocation", std::move(place)}}}}};
}

}  // namespace

std::string format_sarif(const Conversion& conversion) {
  json::Array results;
  json::Array rules;
  std::set<std::string> codes;
  for (const Finding& finding : conversion.findings) {
    results.emplace_back(sarif_result(finding));
    if (codes.insert(finding.code).second) rules.emplace_back(json::Object{{"id", finding.code}});
  }
  json::Object driver{
      {"name", "opferry"}, {"version", std::string(version())}, {"rules", std::move(rules)}};
  json::Object root{{"uri", "file://" + as_uri((conversion.root / "").native())}};
  json::Object run{{"tool", json::Object{{"driver", std::move(driver)}}},
                   {"originalUriBaseIds", json::Object{{"SRCROOT", std::move(root)}}},
                   {"columnKind", "utf16CodeUnits"},
                   {"results", std::move(results)}};
  const json::Value log = json::Object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                                       {"version", "2.1.0"},
                                       {"runs", json::Array{std::move(run)}}};
  return llvm::formatv("{0:2}\n", log);
}

std::string format_github(const Finding& finding) {
  const auto ends_message = [](char c) { return c == '%' || static_cast<unsigned char>(c) < ' '; };
  const auto ends_property = [&](char c) { return ends_message(c) || c == ':' || c == ','; };
  return fmt::format(
      "::{} file={},line={},col={},title=opferry {}::{}\n", level_of(finding, "notice"),
      percent_encoded(as_utf8(finding.file), ends_property), finding.line, wide_column(finding),
      finding.code, percent_encoded(full_message(finding), ends_message));
}

}  // namespace opferry
