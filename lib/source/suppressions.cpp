#include "lib/source/suppressions.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <limits>

namespace opferry {
namespace {

constexpr unsigned kEnd = std::numeric_limits<unsigned>::max();

/// The word after "opferry:", in a comment that starts so.
llvm::StringRef command_in(llvm::StringRef comment) {
  comment = comment.ltrim("/*! \t");
  if (!comment.consume_front("opferry:")) return {};
  return comment.ltrim().take_while([](char c) { return llvm::isAlpha(c) || c == '-'; });
}

}  // namespace

Suppressions::Suppressions(const SourceText& text) {
  std::optional<std::size_t> open;
  for (const Token& comment : text.comments(text.whole())) {
    const llvm::StringRef command = command_in(text[comment]);
    if (command.empty() || command == "unsupported") continue;  // The latter is our own marker.
    const unsigned line = text.line_number(comment.span.begin);
    const unsigned next = text.line_number(comment.span.end - 1) + 1;
    if (command == "ignore") {
      ranges_.push_back({line, line, line});
    } else if (command == "ignore-next-line") {
      ranges_.push_back({line, next, next});
    } else if (command == "ignore-file") {
      ranges_.push_back({line, 1, kEnd});
    } else if (command == "off" && !open) {
      open = ranges_.size();
      ranges_.push_back({line, line, kEnd});
    } else if (command == "on" && open) {
      ranges_[*std::exchange(open, std::nullopt)].last = line;
    } else {
      mistakes_.push_back({line, fmt::format("'opferry: {}' means nothing here", command.str())});
    }
  }
}

bool Suppressions::take(unsigned line) {
  bool is_covered = false;
  for (Range& range : ranges_) {
    if (range.first <= line && line <= range.last) is_covered = range.was_used = true;
  }
  return is_covered;
}

std::vector<Suppressions::Remark> Suppressions::remarks() const {
  std::vector<Remark> remarks = mistakes_;
  for (const Range& range : ranges_) {
    if (!range.was_used) remarks.push_back({range.comment_line, "this comment suppresses nothing"});
  }
  return remarks;
}

}  // namespace opferry
