#include "lib/rewrite/reformat.h"

#include <clang/Format/Format.h>
#include <fmt/format.h>
#include <llvm/Support/SourceMgr.h>

#include <set>

#include "lib/base/archive.h"
#include "lib/base/codes.h"
#include "opferry/convert.h"
#include "opferry/error.h"

namespace opferry {
namespace {

/// Unlike clang-format, this does not look above the project: a style there is somebody else's.
bool has_style(const Project& project, const SourceFile& file) {
  for (fs::path folder = file.path.parent_path();; folder = folder.parent_path()) {
    for (const char* name : {".clang-format", "_clang-format"}) {
      if (is_file(project.root() / folder / name)) return true;
    }
    if (folder.empty()) return false;
  }
}

struct Request {
  fs::path path;  ///< As a message gives it.
  fs::path location;
  bool has_crlf = false;
  std::string text;
  std::vector<Span> edited;
};

clang::format::FormatStyle style_for(const Request& file) {
  // Every source is C++ here, whatever clang-format would guess from its name.
  const std::string name = fs::path(file.location).replace_extension(".cpp");
  auto style = clang::format::getStyle("file", name, "none", "", nullptr, true,
                                       [](const llvm::SMDiagnostic&, void*) {});
  if (!style) {
    throw Error(fmt::format("cannot use the .clang-format for '{}': {}", file.path.string(),
                            llvm::toString(style.takeError())));
  }
  style->ReflowComments = clang::format::FormatStyle::RCS_Never;
  style->BreakStringLiterals = false;
  style->LineEnding =
      file.has_crlf ? clang::format::FormatStyle::LE_CRLF : clang::format::FormatStyle::LE_LF;
  return std::move(*style);
}

std::string reformat(std::string_view bytes) {
  const auto request = archive::unpack<Request>(bytes);
  std::string text = request.text;
  const SourceText lines(text);
  std::set<unsigned> edited_lines;
  std::vector<clang::tooling::Range> ranges;
  for (const Span span : request.edited) {
    ranges.emplace_back(span.begin, span.size());
    for (unsigned n = lines.line_number(span.begin); n <= lines.line_number(span.end - 1); ++n) {
      edited_lines.insert(n);
    }
  }
  const clang::tooling::Replacements changes =
      clang::format::reformat(style_for(request), lines.bytes(), ranges);
  // clang-format lays out whole statements, so some of its changes fall on other lines.
  for (const clang::tooling::Replacement& change : llvm::reverse(changes)) {
    const Span span = {change.getOffset(), change.getOffset() + change.getLength()};
    const auto breaks = [](llvm::StringRef blanks) { return blanks.count('\n'); };
    const unsigned first = lines.line_number(span.begin);
    const unsigned last = lines.line_number(span.end);
    const bool only_indents = first != last &&
                              breaks(change.getReplacementText()) == last - first &&
                              change.getReplacementText().starts_with(lines[span].substr(0, 1));
    if (edited_lines.contains(last) && (edited_lines.contains(first) || only_indents)) {
      text.replace(span.begin, span.size(), change.getReplacementText());
    }
  }
  return text;
}

}  // namespace

const Task kReformat = {"reformat", reformat};

std::optional<ParseProblem> reformat_edited_lines(const Project& project, const SourceFile& file,
                                                  std::string& text,
                                                  const std::vector<Span>& edited) {
  if (edited.empty() || !has_style(project, file)) return std::nullopt;
  const Options& options = project.options();
  const Request request = {file.path, file.location, file.text.line_break(0) == "\r\n", text,
                           edited};
  Isolated run =
      run_isolated(kReformat, archive::pack(request), options.time_limit, options.cancel);
  if (run.outcome == Isolated::Outcome::kFinished) {
    text = std::move(run.text);
    return std::nullopt;
  }
  const bool timed_out = run.outcome == Isolated::Outcome::kTimedOut;
  return ParseProblem{
      {file.id, 0},
      timed_out ? codes::kTimeout : codes::kCrash,
      fmt::format("this file is converted but not formatted: clang-format {}",
                  timed_out ? fmt::format("did not finish in {} s", options.time_limit.count())
                            : fmt::format("crashed ({})", run.text)),
      "allow more with --timeout, or put `// clang-format off` around its largest statements"};
}

}  // namespace opferry
