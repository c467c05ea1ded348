#include "lib/bundle/notice.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

#include <array>
#include <cstdint>

namespace opferry {
namespace {

constexpr std::string_view kNotice =
    "Copied by opferry from its runtime. A sync keeps your edits. Checksum ";
constexpr std::size_t kDigits = 16;

/// The checksums of the runtime of 0.1.0, whose files had no notice.
constexpr auto kWithoutNotice = std::to_array<std::uint64_t>({
#include "lib/bundle/checksums_of_0_1_0.inc"
});

/// Git may have changed the line endings.
std::uint64_t checksum(std::string text) {
  std::erase(text, '\r');
  return llvm::xxh3_64bits(text);
}

std::string_view stated_checksum(std::string_view text) {
  const std::size_t at = text.find(kNotice);
  return at == std::string_view::npos ? "" : text.substr(at + kNotice.size(), kDigits);
}

/// With zeros in place of the digits, the notice's own line counts too.
std::string with_digits(std::string text, std::string_view digits) {
  if (stated_checksum(text).size() == kDigits && digits.size() == kDigits)
    text.replace(text.find(kNotice) + kNotice.size(), kDigits, digits);
  return text;
}

std::string digits_for(std::string_view text) {
  return fmt::format("{:016x}",
                     checksum(with_digits(std::string(text), std::string(kDigits, '0'))));
}

}  // namespace

std::string with_notice(std::string_view name, std::string text) {
  const std::string notice = std::string(kNotice) + std::string(kDigits, '0');
  const std::size_t second_line = text.find('\n') + 1;
  if (name.ends_with(".json")) {
    text.insert(second_line, fmt::format("  \"origin\": \"{}\",\n", notice));
  } else {
    const bool uses_hash =
        name.ends_with(".py") || name.ends_with(".cmake") || name.ends_with(".yaml");
    text.insert(text.starts_with("#!") ? second_line : 0,
                fmt::format("{} {}\n", uses_hash ? "#" : "//", notice));
  }
  return with_digits(text, digits_for(text));
}

bool is_unedited_runtime(std::string_view text) {
  const std::string_view stated = stated_checksum(text);
  return stated.empty() ? llvm::is_contained(kWithoutNotice, checksum(std::string(text)))
                        : stated == digits_for(text);
}

bool share_notice(std::string_view a, std::string_view b) {
  return stated_checksum(a) == stated_checksum(b);
}

std::string with_checksum_of(std::string_view model, std::string text) {
  return with_digits(std::move(text), stated_checksum(model));
}

}  // namespace opferry
