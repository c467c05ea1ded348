#include "lib/rewrite/file_conversion.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "lib/base/codes.h"
#include "lib/rewrite/markers.h"
#include "lib/rewrite/reformat.h"

namespace opferry {
namespace {

constexpr std::size_t kMaxExcerpt = 1000;
constexpr std::size_t kMaxReplacement = 200;

/// The markers of an earlier conversion. What they mark is not marked again and, since it no longer
/// compiles, not reported as a parse error either.
class EarlierMarkers {
 public:
  explicit EarlierMarkers(const SourceFile& file) : file_(file), markers_(find_markers(file.text)) {
    for (const Marker& marker : markers_) {
      lines_.insert(file.text.line_number(marker.span.begin));
      if (file.text.line(marker.span.end).end == marker.span.end &&
          !file.directives.in_directive(marker.span.begin - 2)) {
        lines_.insert(file.text.line_number(marker.marks));  // A formatter broke the line here.
      }
    }
  }

  bool cover(std::uint32_t offset) const { return lines_.contains(file_.text.line_number(offset)); }

  /// Hands the marker of this use, if it has one, over to its decision.
  std::optional<Marker> take(const Decision& decision) {
    const auto found = llvm::find_if(markers_, [&](const Marker& marker) {
      const bool is_beside = decision.kind == UseKind::kHeader
                                 ? marker.span.begin == decision.whole.end + 1
                                 : marker.marks == decision.whole.begin;
      return is_beside && marker.api == decision.api;
    });
    if (found == markers_.end()) return std::nullopt;
    Marker marker = std::move(*found);
    markers_.erase(found);
    return marker;
  }

  void report_rest(std::vector<Finding>& findings) const {
    for (const Marker& marker : markers_) {
      Finding& finding = findings.emplace_back(finding_at(file_, marker.span.begin));
      finding.api = marker.api;
      finding.status = Status::kUnsupported;
      finding.code = codes::kMarked;
      finding.message = "an earlier conversion marked this use";
      finding.hint = "port it by hand, then delete the marker";
    }
  }

 private:
  const SourceFile& file_;
  std::vector<Marker> markers_;
  std::set<unsigned> lines_;
};

Finding describe(const SourceFile& file, Decision decision) {
  Finding finding = finding_at(file, decision.reported().begin);
  finding.length = decision.reported().size();
  if (decision.replaces_header()) finding.replacement = decision.rule->to->literal();
  finding.api = std::move(decision.api);
  finding.status = decision.status;
  finding.code = std::move(decision.code);
  finding.message = std::move(decision.message);
  finding.hint = std::move(decision.hint);
  if (decision.rule != nullptr) finding.rule = decision.rule->id;
  return finding;
}

Finding describe(const SourceFile& file, const ParseProblem& problem) {
  Finding finding = finding_at(file, std::min(problem.position.offset, file.text.whole().end));
  finding.status = Status::kUnanalysed;
  finding.code = problem.code;
  finding.message = problem.message;
  finding.hint = problem.hint;
  return finding;
}

}  // namespace

void reconcile(const SourceFile& file, std::vector<Decision>& decisions) {
  std::vector<Rewrite> trial;
  for (const Decision& decision : decisions) {
    const Span span = decision.implicit ? decision.whole : decision.name;
    const auto layer = decision.implicit ? Rewrite::Layer::kImplicit : Rewrite::Layer::kMarker;
    trial.push_back(decision.rewrite.value_or(Rewrite{span, {span}, layer}));
  }
  const std::vector<RewriteFate> fates = render(file.text.bytes(), trial).fates;
  std::vector<Decision> surviving;
  for (auto&& [decision, fate] : llvm::zip(decisions, fates)) {
    if (fate == RewriteFate::kSwallowed) continue;
    if (fate == RewriteFate::kConflicting && decision.rewrite) {
      decision.refuse({codes::kConflict, "its edit overlaps that of another use",
                       "split the expression into separate statements"});
    }
    surviving.push_back(std::move(decision));
  }
  decisions = std::move(surviving);
}

Finding finding_at(const SourceFile& file, std::uint32_t offset) {
  const Span line = file.text.line(offset);
  return {.file = file.path,
          .line = file.text.line_number(offset),
          .column = std::max(offset, line.begin) - line.begin + 1,
          .excerpt = std::string(line.size() <= kMaxExcerpt ? file.text[line] : ""),
          .offset = offset};
}

FileConversion convert_file(const Project& project, const SourceFile& file,
                            std::vector<Decision> decisions, std::vector<Rewrite> include_edits,
                            const std::vector<ParseProblem>& problems, bool report_implicit) {
  EarlierMarkers markers(file);
  std::vector<Rewrite> rewrites = std::move(include_edits);
  std::vector<Finding> findings;
  std::vector<std::pair<std::size_t, std::size_t>> rewrite_of_finding;
  for (Decision& decision : decisions) {
    const std::optional<Marker> marker = markers.take(decision);
    if (decision.status == Status::kUnsupported && !marker) {
      if (markers.cover(decision.name.begin)) continue;
      rewrites.push_back(mark(decision));
    } else if (decision.rewrite) {
      rewrite_of_finding.emplace_back(findings.size(), rewrites.size());
      rewrites.push_back(*decision.rewrite);
      if (marker) rewrites.push_back({.span = {marker->span.begin, marker->marks}});
    }
    const bool is_silent =
        decision.implicit && decision.status == Status::kConverted && !decision.rewrite;
    if (!is_silent || report_implicit) findings.push_back(describe(file, std::move(decision)));
  }
  markers.report_rest(findings);

  Rendering rendering = render(file.text.bytes(), rewrites);
  for (const auto& [finding, rewrite] : rewrite_of_finding) {
    const Span result = rendering.results[rewrite];
    if (result.size() > kMaxReplacement) continue;
    findings[finding].replacement =
        llvm::StringRef(rendering.text).slice(result.begin, result.end).trim();
  }
  std::string text = rendering.text;
  if (auto problem = reformat_edited_lines(project, file, text, rendering.edited))
    findings.push_back(describe(file, *problem));

  std::set<unsigned> troubled_lines;
  for (const ParseProblem& problem : problems) {
    Finding finding = describe(file, problem);
    if (!markers.cover(finding.offset) && troubled_lines.insert(finding.line).second)
      findings.push_back(std::move(finding));
  }
  return {std::move(text), std::move(findings), std::move(rendering)};
}

}  // namespace opferry
