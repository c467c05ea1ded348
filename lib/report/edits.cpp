#include <algorithm>
#include <span>

#include "lib/report/line_diff.h"
#include "opferry/change.h"

namespace opferry {
namespace {

bool can_cut(std::string_view text, std::size_t at) {
  if (at == 0 || at == text.size()) return true;
  const bool continues_character = (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U;
  return !continues_character && text.substr(at - 1, 2) != "\r\n";
}

/// Leaves out what both texts start and end with.
Edit narrowed(std::size_t offset, std::string_view before, std::string_view after) {
  std::size_t head = std::ranges::mismatch(before, after).in1 - before.begin();
  while (!can_cut(before, head) || !can_cut(after, head)) --head;
  before.remove_prefix(head);
  after.remove_prefix(head);
  std::size_t tail =
      std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first -
      before.rbegin();
  while (!can_cut(before, before.size() - tail) || !can_cut(after, after.size() - tail)) --tail;
  return {offset + head, before.size() - tail, std::string(after.substr(0, after.size() - tail))};
}

std::string joined(std::span<const DiffLine> lines) {
  std::string text;
  for (const DiffLine& line : lines) text += line.text;
  return text;
}

}  // namespace

std::vector<Edit> edits_of(const FileChange& change) {
  const std::string before = change.before.value_or("");
  const std::vector<DiffLine> script = diff_lines(before, change.after);
  std::span<const DiffLine> rest = script;
  const auto take = [&](char sign) {
    const auto end =
        std::ranges::find_if(rest, [&](const DiffLine& line) { return line.sign != sign; });
    const std::span<const DiffLine> run(rest.begin(), end);
    rest = rest.subspan(run.size());
    return run;
  };
  std::vector<Edit> edits;
  std::size_t offset = 0;
  const auto replace = [&](std::string_view old_text, std::string_view new_text) {
    if (old_text != new_text) edits.push_back(narrowed(offset, old_text, new_text));
    offset += old_text.size();
  };
  while (!rest.empty()) {
    for (const DiffLine& line : take(' ')) offset += line.text.size();
    const auto removed = take('-');
    const auto added = take('+');
    if (removed.size() != added.size()) {
      replace(joined(removed), joined(added));
      continue;
    }
    for (std::size_t i = 0; i < removed.size(); ++i) replace(removed[i].text, added[i].text);
  }
  return edits;
}

}  // namespace opferry
