#include "lib/report/outcomes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "lib/base/encoding.h"

namespace opferry {
namespace {

using enum FileOutcome::Kind;

constexpr std::size_t kShortList = 20;

std::string remark(const FileOutcome& outcome) {
  const std::string other = printable(outcome.other.native());
  switch (outcome.kind) {
    case kRenamed:
      return fmt::format(" (was {})", other);
    case kKept:
      return " (upstream deleted it, but it has your edits)";
    case kLeftOut:
      return " (you deleted it; --restore brings it back)";
    case kSaved:
      return fmt::format(" (replaced; the old file is {})", other);
    case kConflict:
      return other.empty() ? "" : fmt::format(" (upstream's version is {})", other);
    default:
      return "";
  }
}

/// The files of the runtime that nobody has edited come and go by the dozen.
bool is_routine(const FileOutcome& outcome) {
  return *outcome.path.begin() == kRuntimeFolder &&
         (outcome.kind == kAdded || outcome.kind == kUpdated || outcome.kind == kRemoved);
}

}  // namespace

std::string format_outcomes(const Sync& sync, bool in_full) {
  std::map<FileOutcome::Kind, std::vector<FileOutcome>> by_kind;
  for (const FileOutcome& outcome : sync.outcomes) by_kind[outcome.kind].push_back(outcome);
  if (sync.is_first && !in_full) by_kind.erase(kAdded);  // Into a new folder, everything is.

  std::string text;
  for (auto& [kind, outcomes] : by_kind) {
    const auto add_line = [&](const std::string& line) {
      text += fmt::format("{:>8}  {}\n", to_string(kind), line);
    };
    const std::size_t routine = in_full ? 0 : std::erase_if(outcomes, is_routine);
    const bool is_cut = !in_full && (kind == kAdded || kind == kLeftOut);
    const std::size_t shown = is_cut ? std::min(outcomes.size(), kShortList) : outcomes.size();
    for (const FileOutcome& outcome : std::span(outcomes).first(shown))
      add_line(printable(outcome.path.native()) + remark(outcome));
    if (shown < outcomes.size())
      add_line(fmt::format("{} more, which -v names", outcomes.size() - shown));
    if (routine > 0) add_line(fmt::format("{} in {}/, which -v names", routine, kRuntimeFolder));
  }
  return text;
}

}  // namespace opferry
