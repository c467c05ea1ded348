#include <fmt/color.h>
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Locale.h>

#include <map>

#include "lib/base/encoding.h"
#include "lib/report/unproved.h"
#include "lib/report/wording.h"
#include "opferry/report.h"

namespace opferry {
namespace {

struct Severity {
  std::string_view label;
  fmt::terminal_color colour;
};

Severity severity_of(Status status) {
  if (status == Status::kConverted) return {"note", fmt::terminal_color::cyan};
  if (status == Status::kCaveat) return {"warning", fmt::terminal_color::magenta};
  return {"error", fmt::terminal_color::red};
}

std::string line_of_totals(const Conversion& conversion) {
  const Summary summary = summarize(conversion.findings);
  const auto unproved = count_unproved(conversion);
  std::string text = fmt::format("{} of PyTorch: {} converted, {} with a caveat{}, {} unsupported",
                                 counted(summary.uses(), "use"), summary.converted, summary.caveat,
                                 unproved == 0 ? "" : fmt::format(" ({} unproved)", unproved),
                                 summary.unsupported);
  if (summary.unanalysed > 0)
    text += fmt::format("; {} unanalysed", counted(summary.unanalysed, "region"));
  if (conversion.suppressed > 0) text += fmt::format("; {} suppressed", conversion.suppressed);
  return text + '\n';
}

std::string lines_of_notes(const Conversion& conversion) {
  std::string text;
  for (const std::string& note : conversion.notes)
    text += fmt::format("note: {}\n", printable(note));
  return text;
}

}  // namespace

std::string describe(const Finding& finding) {
  const bool shows_result = finding.status == Status::kConverted && !finding.replacement.empty() &&
                            finding.replacement.find('\n') == std::string::npos;
  return printable(fmt::format("{}{}: {}", to_string(finding.status),
                               finding.api.empty() ? "" : fmt::format(" '{}'", finding.api),
                               shows_result ? "becomes " + finding.replacement : finding.message));
}

std::string format_finding(const Finding& finding, bool colour) {
  const auto styled = [&](fmt::text_style style, const std::string& text) {
    return colour ? fmt::format(style, "{}", text) : text;
  };
  const Severity severity = severity_of(finding.status);
  const fmt::text_style accent = fmt::emphasis::bold | fmt::fg(severity.colour);
  std::string text = fmt::format(
      "{} {} {} [{}]\n",
      styled(fmt::emphasis::bold,
             fmt::format("{}:{}:{}:", printable(finding.file), finding.line, finding.column)),
      styled(accent, fmt::format("{}:", severity.label)), describe(finding), finding.code);

  if (!finding.excerpt.empty()) {
    const std::string before =
        printable(std::string_view(finding.excerpt).substr(0, finding.column - 1));
    const int width = std::max(llvm::sys::locale::columnWidth(before), 0);
    text += fmt::format("{:>5} | {}\n{:>5} | {:{}}{}\n", finding.line, printable(finding.excerpt),
                        "", "", width, styled(accent, "^"));
  }
  if (!finding.hint.empty()) text += fmt::format("{:>5} = hint: {}\n", "", printable(finding.hint));
  return text;
}

std::string format_totals(const Conversion& conversion) {
  return line_of_totals(conversion) + lines_of_notes(conversion);
}

std::string format_summary(const Conversion& conversion) {
  std::string text = line_of_totals(conversion);
  std::map<std::string, unsigned> counts;
  for (const Finding& finding : conversion.findings) {
    if (finding.status == Status::kUnsupported) ++counts[finding.api];
  }
  std::vector<std::pair<std::string, unsigned>> ranked(counts.begin(), counts.end());
  llvm::stable_sort(ranked, [](const auto& a, const auto& b) { return a.second > b.second; });
  if (!ranked.empty()) text += "Unsupported APIs:\n";
  for (const auto& [api, count] : ranked) text += fmt::format("{:>7}  {}\n", count, printable(api));
  return text + lines_of_notes(conversion);
}

}  // namespace opferry
