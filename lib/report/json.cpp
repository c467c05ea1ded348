#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

#include "lib/base/encoding.h"
#include "lib/report/outcomes.h"
#include "lib/report/unproved.h"
#include "opferry/report.h"

namespace opferry {
namespace {

constexpr int kReportSchema = 1;

void write_finding(llvm::json::OStream& json, const Finding& finding) {
  json.object([&] {
    json.attribute("file", as_utf8(finding.file));
    json.attribute("line", finding.line);
    json.attribute("column", finding.column);
    json.attribute("api", as_utf8(finding.api));
    json.attribute("status", as_utf8(to_string(finding.status)));
    json.attribute("code", finding.code);
    json.attribute("message", as_utf8(finding.message));
    json.attribute("hint", as_utf8(finding.hint));
    json.attribute("rule", as_utf8(finding.rule));
    json.attribute("replacement", as_utf8(finding.replacement));
  });
}

void write_outcome(llvm::json::OStream& json, const FileOutcome& outcome) {
  json.object([&] {
    json.attribute("file", as_utf8(outcome.path.native()));
    json.attribute("outcome", as_utf8(to_string(outcome.kind)));
    json.attribute("other", as_utf8(outcome.other.native()));
  });
}

std::string format_report(const Conversion& conversion, std::span<const FileOutcome> outcomes) {
  const Summary summary = summarize(conversion.findings);
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::json::OStream json(stream, 2);
  json.object([&] {
    json.attribute("schema", kReportSchema);
    json.attributeObject("summary", [&] {
      json.attribute("uses", summary.uses());
      json.attribute("converted", summary.converted);
      json.attribute("caveat", summary.caveat);
      if (const auto unproved = count_unproved(conversion)) json.attribute("unproved", unproved);
      json.attribute("unsupported", summary.unsupported);
      json.attribute("unanalysed", summary.unanalysed);
    });
    json.attributeArray("findings", [&] {
      for (const Finding& finding : conversion.findings) write_finding(json, finding);
    });
    json.attribute("suppressed", conversion.suppressed);
    json.attributeArray("notes", [&] {
      for (const std::string& note : conversion.notes) json.value(as_utf8(note));
    });
    if (outcomes.empty()) return;
    json.attributeArray("sync", [&] {
      for (const FileOutcome& outcome : outcomes) write_outcome(json, outcome);
    });
  });
  return text + '\n';
}

}  // namespace

std::string format_json(const Conversion& conversion) { return format_report(conversion, {}); }

std::string format_sync_json(const Sync& sync) {
  std::vector<FileOutcome> outcomes = sync.outcomes;
  // The report of a first conversion does not depend on where it goes.
  if (sync.is_first)
    std::erase_if(outcomes,
                  [](const FileOutcome& each) { return each.kind == FileOutcome::Kind::kAdded; });
  return format_report(sync.conversion, outcomes);
}

}  // namespace opferry
