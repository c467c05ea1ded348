#include "tools/lsp/features.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "opferry/report.h"
#include "tools/lsp/text_index.h"

namespace opferry::lsp {
namespace {

namespace fs = std::filesystem;
namespace json = llvm::json;
using llvm::lsp::DiagnosticSeverity;

/// A selection of many uses is better served by converting the file.
constexpr std::size_t kMaxQuickFixes = 20;

/// The document as the analysis names it, which is by its real path from the root.
fs::path own_name(const Snapshot& snapshot) {
  std::error_code ignored;
  const fs::path& root = snapshot.analysis->conversion().root;
  fs::path real = fs::weakly_canonical(snapshot.path, ignored).lexically_relative(root);
  if (!real.empty() && *real.begin() != "..") return real;
  return (fs::weakly_canonical(snapshot.path.parent_path(), ignored) / snapshot.path.filename())
      .lexically_relative(root);
}

std::vector<const Finding*> own_findings(const Snapshot& snapshot) {
  std::vector<const Finding*> findings;
  if (!snapshot.analysis) return findings;
  const std::string name = own_name(snapshot);
  for (const Finding& finding : snapshot.analysis->conversion().findings) {
    if (finding.file == name) findings.push_back(&finding);
  }
  return findings;
}

json::Object diagnostic(llvm::lsp::Range range, DiagnosticSeverity severity,
                        const std::string& message) {
  return json::Object{{"range", range},
                      {"severity", static_cast<int>(severity)},
                      {"source", "opferry"},
                      {"message", as_utf8(message)}};
}

json::Object diagnostic(const Finding& finding, const TextIndex& index) {
  DiagnosticSeverity severity = DiagnosticSeverity::Error;
  if (finding.status == Status::kCaveat) severity = DiagnosticSeverity::Warning;
  if (finding.status == Status::kConverted) severity = DiagnosticSeverity::Information;
  json::Object result =
      diagnostic(index.range(finding.offset, finding.length), severity,
                 describe(finding) + (finding.hint.empty() ? "" : "\nHint: " + finding.hint));
  result["code"] = finding.code;
  return result;
}

std::string as_markdown(const std::string& text) {
  std::string result;
  for (const char c : text) {
    if (llvm::StringRef("\\`*_[]<>&#!|~").contains(c)) result += '\\';
    result += c == '\n' ? ' ' : c;
  }
  return result;
}

std::string as_code_block(const std::string& code, const fs::path& file) {
  std::string fence = "```";
  while (llvm::StringRef(code).contains(fence)) fence += '`';
  return fmt::format("{0}{1}\n{2}\n{0}", fence, is_python(file) ? "python" : "cpp", code);
}

std::optional<json::Object> action(const Snapshot& snapshot, const llvm::lsp::URIForFile& uri,
                                   const std::vector<FileChange>& changes, llvm::StringRef kind,
                                   const std::string& title) {
  const auto change = std::ranges::find(changes, own_name(snapshot), &FileChange::path);
  if (change == changes.end()) return std::nullopt;
  const TextIndex index(snapshot.text);
  llvm::lsp::WorkspaceEdit edit;
  for (const auto& [offset, length, text] : edits_of(*change)) {
    edit.changes[uri.uri().str()].push_back({index.range(offset, length), as_utf8(text)});
  }

  return json::Object{{"title", as_utf8(title)}, {"kind", kind}, {"edit", edit}};
}

}  // namespace

json::Array diagnostics(const Snapshot& snapshot) {
  if (!snapshot.analysis)
    return json::Array{diagnostic({}, DiagnosticSeverity::Error, snapshot.error)};
  const TextIndex index(snapshot.text);
  const std::vector<const Finding*> findings = own_findings(snapshot);
  json::Array result;
  result.reserve(findings.size());  // Growing would copy them.
  for (const Finding* finding : findings) {
    if (snapshot.fail_on == FailOn::kAny || finding->status != Status::kConverted)
      result.emplace_back(diagnostic(*finding, index));
  }
  return result;
}

json::Value hover(const Snapshot& snapshot, llvm::lsp::Position position) {
  const TextIndex index(snapshot.text);
  const std::size_t offset = index.offset(position);
  std::vector<std::string> paragraphs;
  llvm::lsp::Range range;
  for (const Finding* finding : own_findings(snapshot)) {
    if (offset < finding->offset || offset >= finding->offset + finding->length) continue;
    range = index.range(finding->offset, finding->length);
    paragraphs.push_back(
        fmt::format("**{}**: {}", as_markdown(finding->api), to_string(finding->status)));
    if (!finding->replacement.empty())
      paragraphs.push_back(as_code_block(finding->replacement, snapshot.path));
    if (finding->replacement.empty() || finding->status != Status::kConverted)
      paragraphs.push_back(as_markdown(finding->message));
    if (!finding->hint.empty()) paragraphs.push_back("Hint: " + as_markdown(finding->hint));
  }
  if (paragraphs.empty()) return nullptr;
  return json::Object{
      {"contents",
       json::Object{{"kind", "markdown"}, {"value", as_utf8(llvm::join(paragraphs, "\n\n"))}}},
      {"range", range}};
}

json::Array code_actions(const Snapshot& snapshot, const llvm::lsp::URIForFile& uri,
                         llvm::lsp::Range range, const std::vector<std::string>& only) {
  json::Array actions;
  if (!snapshot.analysis) return actions;
  const auto is_wanted = [&](llvm::StringRef kind) {
    return only.empty() || llvm::any_of(only, [&](const std::string& asked) {
             return kind == asked || kind.starts_with(asked + ".");
           });
  };
  const TextIndex index(snapshot.text);
  const std::size_t begin = index.offset(range.start);
  const std::size_t end = index.offset(range.end);
  for (const Finding* finding : own_findings(snapshot)) {
    if (!is_wanted(kQuickFix) || actions.size() == kMaxQuickFixes) break;
    if (end < finding->offset || begin > finding->offset + finding->length) continue;
    if (auto fix = action(snapshot, uri, snapshot.analysis->fix(*finding), kQuickFix,
                          "Convert " + finding->api)) {
      (*fix)["diagnostics"] = json::Array{diagnostic(*finding, index)};
      actions.emplace_back(std::move(*fix));
    }
  }
  if (!is_wanted(kConvertFile)) return actions;
  if (auto all = action(snapshot, uri, snapshot.analysis->conversion().changes, kConvertFile,
                        "Convert this file")) {
    actions.emplace_back(std::move(*all));
  }
  return actions;
}

}  // namespace opferry::lsp
