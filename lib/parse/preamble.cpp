#include "lib/parse/preamble.h"

#include <fmt/format.h>

#include <set>

namespace opferry {

std::string preamble_text(const Opening& opening) {
  // The parse goes through the project's directives again, and must not find them already done.
  std::set<std::string_view> saved;
  std::string text;
  for (const Opening::Step& step : opening.steps) {
    if (!step.macro.empty() && saved.insert(step.macro).second)
      text += fmt::format("#pragma push_macro(\"{}\")\n", step.macro);
    text += step.directive + '\n';
  }
  for (const std::string_view macro : saved)
    text += fmt::format("#pragma pop_macro(\"{}\")\n", macro);
  return text;
}

}  // namespace opferry
