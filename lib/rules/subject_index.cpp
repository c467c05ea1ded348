#include "lib/rules/subject_index.h"

#include <llvm/ADT/iterator_range.h>

#include <algorithm>

#include "matchers/api_name.h"

namespace opferry {

bool SubjectIndex::add(const Rule::Subject& subject) {
  const Entry entry = {exact_.size() + prefixes_.size(), subject.kind};
  std::string key = api_key(subject.name);
  if (!key.ends_with('*') || key.ends_with("operator*")) {
    exact_.emplace(std::move(key), entry);
    return true;
  }
  key.pop_back();
  prefixes_.emplace(std::move(key), entry);
  return false;
}

void SubjectIndex::append_numbers(const Entries& entries, std::string_view key, UseKind kind,
                                  std::vector<std::size_t>& numbers) {
  for (const auto& [name, entry] : llvm::make_range(entries.equal_range(key))) {
    if (entry.kind.value_or(kind) == kind) numbers.push_back(entry.number);
  }
}

std::vector<std::size_t> SubjectIndex::exact(UseKind kind, std::string_view name) const {
  std::vector<std::size_t> numbers;
  append_numbers(exact_, api_key(name), kind, numbers);
  return numbers;
}

std::vector<std::size_t> SubjectIndex::by_prefix(UseKind kind, std::string_view name) const {
  const std::string key = api_key(name);
  std::vector<std::size_t> numbers;
  // The last prefix that sorts before `start` either fits, or shows how much of `start` any can.
  for (std::string_view start = key;;) {
    const auto after = prefixes_.upper_bound(start);
    if (after == prefixes_.begin()) break;
    const std::string& nearest = std::prev(after)->first;
    if (!start.starts_with(nearest)) {
      start = {start.begin(), std::ranges::mismatch(start, nearest).in1};
      continue;
    }
    append_numbers(prefixes_, nearest, kind, numbers);
    if (nearest.empty()) break;
    start = start.substr(0, nearest.size() - 1);
  }
  return numbers;
}

}  // namespace opferry
