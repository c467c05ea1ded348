#include "lib/report/line_diff.h"

#include <algorithm>
#include <array>
#include <span>
#include <unordered_set>

namespace opferry {
namespace {

using Lines = std::span<const std::string_view>;

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

/// A point that a shortest path through the edit graph passes halfway. Myers' search from both
/// ends at once finds it in linear space. The two must differ in their first and last lines.
std::pair<std::ptrdiff_t, std::ptrdiff_t> midpoint(Lines a, Lines b) {
  const std::ptrdiff_t n = std::ssize(a);
  const std::ptrdiff_t m = std::ssize(b);
  // reach[backward][k]: how far into `a` that search has come on diagonal k, or -1.
  std::array<std::vector<std::ptrdiff_t>, 2> storage;
  storage.fill(std::vector<std::ptrdiff_t>(n + m + 3, -1));
  const std::array reach = {storage[0].data() + m + 1, storage[1].data() + m + 1};
  for (std::ptrdiff_t edits = 0;; ++edits) {
    for (const bool backward : {false, true}) {
      std::ptrdiff_t* const own = reach.at(backward ? 1 : 0);
      const std::ptrdiff_t* const other = reach.at(backward ? 0 : 1);
      for (std::ptrdiff_t k = -edits; k <= std::min(edits, n); k += 2) {
        if (k < -m) continue;
        std::ptrdiff_t x = edits == 0 ? 0 : own[k];
        if (own[k - 1] >= 0 && own[k - 1] < n) x = std::max(x, own[k - 1] + 1);
        if (own[k + 1] >= 0 && own[k + 1] - k <= m) x = std::max(x, own[k + 1]);
        if (x < 0) continue;
        while (x < n && x - k < m &&
               (backward ? a[n - 1 - x] == b[m - 1 - x + k] : a[x] == b[x - k]))
          ++x;
        own[k] = x;
        if (const std::ptrdiff_t met = other[n - m - k]; met >= 0 && x + met >= n) {
          return backward ? std::pair(n - x, m - x + k) : std::pair(x, x - k);
        }
      }
    }
  }
}

void append(std::vector<DiffLine>& script, char sign, Lines lines) {
  for (const std::string_view line : lines) script.push_back({sign, line});
}

void compare(Lines a, Lines b, std::vector<DiffLine>& script) {
  const std::size_t head = std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
  append(script, ' ', a.first(head));
  a = a.subspan(head);
  b = b.subspan(head);
  const std::size_t tail =
      std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
  const Lines removed = a.first(a.size() - tail);
  const Lines added = b.first(b.size() - tail);
  if (removed.empty() || added.empty()) {
    append(script, '-', removed);
    append(script, '+', added);
  } else {
    const auto [x, y] = midpoint(removed, added);
    compare(removed.first(x), added.first(y), script);
    compare(removed.subspan(x), added.subspan(y), script);
  }
  append(script, ' ', a.last(tail));
}

/// The lines of `own` that `other` has too. Only these can be kept, and leaving the rest out of the
/// search keeps it fast when most lines have changed.
std::vector<std::string_view> shared_lines(Lines own, Lines other) {
  const std::unordered_set<std::string_view> known(other.begin(), other.end());
  std::vector<std::string_view> shared;
  std::ranges::copy_if(own, std::back_inserter(shared),
                       [&](std::string_view line) { return known.contains(line); });
  return shared;
}

}  // namespace

std::vector<DiffLine> diff_lines(std::string_view before, std::string_view after) {
  const std::vector<std::string_view> old_lines = split_lines(before);
  const std::vector<std::string_view> new_lines = split_lines(after);
  const std::vector<std::string_view> a = shared_lines(old_lines, new_lines);
  const std::vector<std::string_view> b = shared_lines(new_lines, old_lines);
  std::vector<DiffLine> steps;
  compare(a, b, steps);

  std::vector<DiffLine> script;
  auto next_old = old_lines.begin();
  auto next_new = new_lines.begin();
  std::size_t in_a = 0;
  std::size_t in_b = 0;
  for (const DiffLine& step : steps) {
    if (step.sign == ' ') {
      for (; next_old->data() != a[in_a].data(); ++next_old) script.push_back({'-', *next_old});
      for (; next_new->data() != b[in_b].data(); ++next_new) script.push_back({'+', *next_new});
      script.push_back(step);
      ++next_old;
      ++next_new;
    }
    if (step.sign != '+') ++in_a;
    if (step.sign != '-') ++in_b;
  }
  append(script, '-', {next_old, old_lines.end()});
  append(script, '+', {next_new, new_lines.end()});
  return script;
}

}  // namespace opferry
