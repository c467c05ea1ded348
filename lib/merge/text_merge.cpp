#include "lib/merge/text_merge.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "lib/base/codes.h"
#include "lib/base/git.h"
#include "lib/merge/code_text.h"
#include "lib/report/line_diff.h"
#include "opferry/error.h"

namespace opferry {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr int kMostConflictsCounted = 127;

struct LineEndings {
  explicit LineEndings(llvm::StringRef text) : all(text.count('\n')), crlf(text.count("\r\n")) {}

  bool are_mostly_crlf() const { return 2 * crlf > all; }
  bool are_mixed() const { return crlf != 0 && crlf != all; }

  std::size_t all;
  std::size_t crlf;
};

std::string with_crlf(std::string_view text) { return llvm::join(llvm::split(text, '\n'), "\r\n"); }

bool take_byte_order_mark(std::string& text) {
  const bool has_one = text.starts_with(kByteOrderMark);
  if (has_one) text.erase(0, kByteOrderMark.size());
  return has_one;
}

bool merge_property(bool base, bool ours, bool theirs) { return ours == base ? theirs : ours; }

MergedText merge_lines(const fs::path& path, const std::string& base, const std::string& ours,
                       const std::string& theirs) {
  if (ours == base || ours == theirs) return {theirs};
  if (theirs == base) return {ours};
  // The names become the markers' labels.
  const TemporaryFolder scratch;
  write_file(scratch.path() / "port", ours);
  write_file(scratch.path() / "base", base);
  write_file(scratch.path() / "upstream", theirs);
  ProgramResult result = run_git(scratch.path(), {"-c", "merge.conflictStyle=merge", "merge-file",
                                                  "--stdout", "port", "base", "upstream"});
  // Its status is the number of conflicts, or greater for a failure, which may cut the text short.
  if (!result.status || *result.status > kMostConflictsCounted ||
      (!result.succeeded && result.output.find(">>>>>>> upstream") == std::string::npos)) {
    throw Error(fmt::format("cannot merge '{}', which needs git: {}", path.string(),
                            llvm::StringRef(result.errors).split('\n').first.str()));
  }
  return {std::move(result.output), result.succeeded};
}

struct MarkerLine {
  unsigned number;
  llvm::StringRef text;
};

std::vector<MarkerLine> marker_lines(std::string_view text, bool is_code) {
  std::vector<MarkerLine> markers;
  llvm::StringRef previous;
  unsigned number = 0;
  for (const llvm::StringRef whole : llvm::split(text, '\n')) {
    ++number;
    llvm::StringRef line = whole.rtrim('\r');
    line.consume_front(kByteOrderMark);
    const llvm::StringRef word = line.split(' ').first;
    // In prose, and under a word of its own length, this one underlines a heading.
    const bool is_separator = line == "=======" && is_code && previous.size() != line.size();
    if (word == "<<<<<<<" || word == ">>>>>>>" || is_separator) markers.push_back({number, line});
    previous = line;
  }
  return markers;
}

}  // namespace

MergedText merge_text(const fs::path& path, std::string base, std::string ours,
                      std::string theirs) {
  const bool has_mark = merge_property(take_byte_order_mark(base), take_byte_order_mark(ours),
                                       take_byte_order_mark(theirs));
  const LineEndings old(base);
  const LineEndings own(ours);
  const LineEndings incoming(theirs);
  const bool is_restyled = own.are_mostly_crlf() != old.are_mostly_crlf() ||
                           incoming.are_mostly_crlf() != old.are_mostly_crlf() ||
                           (old.are_mixed() && !own.are_mixed());
  MergedText merged = {.is_clean = false};
  if (!is_restyled) merged = merge_lines(path, base, ours, theirs);
  // An editor may also have changed the endings of only some lines.
  if (is_restyled || (!merged.is_clean && (own.are_mixed() || incoming.are_mixed()))) {
    merged =
        merge_lines(path, with_line_feeds(base), with_line_feeds(ours), with_line_feeds(theirs));
    if (merge_property(old.are_mostly_crlf(), own.are_mostly_crlf(), incoming.are_mostly_crlf()))
      merged.text = with_crlf(merged.text);
  }
  if (has_mark) merged.text.insert(0, kByteOrderMark);
  return merged;
}

std::vector<Finding> find_conflicts(const fs::path& path, std::string_view text,
                                    std::string_view base) {
  const bool is_code = is_code_name(path);
  std::vector<MarkerLine> markers = marker_lines(text, is_code);
  if (markers.empty()) return {};
  for (const MarkerLine& own : marker_lines(base, is_code)) {
    const auto same =
        llvm::find_if(markers, [&](const auto& each) { return each.text == own.text; });
    if (same != markers.end()) markers.erase(same);
  }
  std::vector<Finding> findings;
  for (const auto& [number, line] : markers) {
    if (!findings.empty() && !line.starts_with("<")) continue;
    findings.push_back({.file = path,
                        .line = number,
                        .column = 1,
                        .status = Status::kUnanalysed,
                        .code = codes::kMergeConflict,
                        .message = "the port and upstream changed the same lines",
                        .hint = "keep what is right, delete the markers, and run opferry again",
                        .excerpt = line.str()});
  }
  return findings;
}

std::string with_line_feeds(std::string_view text) {
  return llvm::join(llvm::split(text, "\r\n"), "\n");
}

std::vector<unsigned> added_lines(std::string_view base, std::string_view text) {
  const auto plain = [](std::string_view raw) {
    std::string lines = with_line_feeds(raw);
    take_byte_order_mark(lines);
    return lines.empty() || lines.ends_with('\n') ? lines : lines + '\n';
  };
  const std::string before = plain(base);
  const std::string after = plain(text);
  std::vector<unsigned> added;
  unsigned number = 0;
  for (const DiffLine& line : diff_lines(before, after)) {
    if (line.sign != '-') ++number;
    if (line.sign == '+') added.push_back(number);
  }
  return added;
}

}  // namespace opferry
