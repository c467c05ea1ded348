#include "lib/report/outcomes.h"

#include <fmt/format.h>

#include <algorithm>

#include "lib/base/encoding.h"

namespace opferry {
namespace {

using enum FileOutcome::Kind;

constexpr std::ptrdiff_t kShortList = 20;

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

}  // namespace

std::string format_outcomes(const Sync& sync, bool in_full) {
  std::string text;
  for (auto first = sync.outcomes.begin(); first != sync.outcomes.end();) {
    const FileOutcome::Kind kind = first->kind;
    const auto last = std::find_if(first, sync.outcomes.end(),
                                   [&](const FileOutcome& each) { return each.kind != kind; });
    const bool is_cut =
        !in_full && (kind == kAdded || kind == kLeftOut) && last - first > kShortList;
    // Into a new folder, everything is added.
    if (in_full || kind != kAdded || !sync.is_first) {
      for (const FileOutcome& outcome : std::span(first, is_cut ? first + kShortList : last)) {
        text += fmt::format("{:>8}  {}{}\n", to_string(kind), printable(outcome.path.native()),
                            remark(outcome));
      }
      if (is_cut) {
        text += fmt::format("{:>8}  {} more, which -v names\n", to_string(kind),
                            last - first - kShortList);
      }
    }
    first = last;
  }
  return text;
}

}  // namespace opferry
