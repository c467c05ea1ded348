#include <fmt/format.h>

#include <algorithm>

#include "lib/report/git_patch.h"
#include "lib/report/line_diff.h"
#include "opferry/report.h"

namespace opferry {
namespace {

constexpr std::size_t kContextLines = 3;

/// As git writes a name: a tab ends one that has spaces, and odd bytes are escaped in quotes.
std::string header_name(const std::string& name) {
  const auto is_odd = [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; };
  if (std::none_of(name.begin(), name.end(), is_odd)) {
    return name.find(' ') == std::string::npos ? name : name + '\t';
  }
  std::string quoted;
  for (const char c : name) quoted += is_odd(c) ? fmt::format("\\{:03o}", c) : std::string(1, c);
  return '"' + quoted + '"';
}

/// The same where no tab may follow.
std::string bare_name(const std::string& name) {
  std::string text = header_name(name);
  if (text.ends_with('\t')) text.pop_back();
  return text;
}

std::string hunks(std::string_view before, std::string_view after) {
  const std::vector<DiffLine> lines = diff_lines(before, after);
  std::vector<bool> is_shown(lines.size());
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].sign == ' ') continue;
    const std::size_t end = std::min(i + kContextLines + 1, lines.size());
    for (std::size_t j = i - std::min(i, kContextLines); j < end; ++j) is_shown[j] = true;
  }

  std::string text;
  std::size_t old_line = 0;
  std::size_t new_line = 0;
  for (std::size_t i = 0; i < lines.size();) {
    const bool is_hunk = is_shown[i];
    std::size_t old_count = 0;
    std::size_t new_count = 0;
    std::string body;
    for (; i < lines.size() && is_shown[i] == is_hunk; ++i) {
      old_count += lines[i].sign != '+' ? 1 : 0;
      new_count += lines[i].sign != '-' ? 1 : 0;
      body.append(1, lines[i].sign).append(lines[i].text);
      if (!body.ends_with('\n')) body += "\n\\ No newline at end of file\n";
    }
    if (is_hunk) {
      text += fmt::format("@@ -{},{} +{},{} @@\n{}", old_line + (old_count > 0 ? 1 : 0), old_count,
                          new_line + (new_count > 0 ? 1 : 0), new_count, body);
    }
    old_line += old_count;
    new_line += new_count;
  }
  return text;
}

}  // namespace

std::string format_diff(const FileChange& change) {
  if (change.before == change.after) return "";
  const std::string name = change.path.generic_string();
  return fmt::format("--- {}\n+++ {}\n{}", change.before ? header_name("a/" + name) : "/dev/null",
                     header_name("b/" + name), hunks(change.before.value_or(""), change.after));
}

std::string format_git_patch(const std::optional<PatchSide>& before,
                             const std::optional<PatchSide>& after) {
  const auto mode = [](const PatchSide& side) { return side.is_executable ? "100755" : "100644"; };
  const std::string from = (before ? before : after)->path;
  const std::string to = (after ? after : before)->path;
  std::string text =
      fmt::format("diff --git {} {}\n", bare_name("a/" + from), bare_name("b/" + to));
  if (!before) {
    text += fmt::format("new file mode {}\n", mode(*after));
  } else if (!after) {
    text += fmt::format("deleted file mode {}\n", mode(*before));
  } else if (before->is_executable != after->is_executable) {
    text += fmt::format("old mode {}\nnew mode {}\n", mode(*before), mode(*after));
  }
  if (from != to)
    text += fmt::format("rename from {}\nrename to {}\n", bare_name(from), bare_name(to));
  const std::string body = hunks(before ? before->text : "", after ? after->text : "");
  if (body.empty()) return text;
  return text + fmt::format("--- {}\n+++ {}\n{}", before ? header_name("a/" + from) : "/dev/null",
                            after ? header_name("b/" + to) : "/dev/null", body);
}

}  // namespace opferry
