// A template is either refused with an Error, or its parts spell it out again exactly.

#include <cstdint>
#include <cstdlib>

#include "lib/rules/template.h"
#include "opferry/error.h"

namespace {

std::string spell(const opferry::Template& parsed) {
  std::string text;
  for (const auto& [part, is_placeholder] : parsed.parts) {
    if (is_placeholder) text += '$';
    for (const char c : part) text.append(c == '$' ? 2 : 1, c);
  }
  return text;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string source(data, data + size);
  try {
    if (spell(opferry::Template::parse(source)) != source) std::abort();
  } catch (const opferry::Error& error) {
    if (*error.what() == '\0') std::abort();
  }
  return 0;
}
