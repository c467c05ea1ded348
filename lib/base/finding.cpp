#include "opferry/finding.h"

#include <array>

namespace opferry {

std::string_view to_string(Status status) {
  constexpr std::array<std::string_view, 4> kNames = {"converted", "caveat", "unsupported",
                                                      "unanalysed"};
  return kNames.at(static_cast<std::size_t>(status));
}

Summary summarize(std::span<const Finding> findings) {
  Summary summary;
  const std::array counts = {&summary.converted, &summary.caveat, &summary.unsupported,
                             &summary.unanalysed};
  for (const Finding& finding : findings) ++*counts.at(static_cast<std::size_t>(finding.status));
  return summary;
}

}  // namespace opferry
