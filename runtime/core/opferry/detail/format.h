// The part of fmt's syntax that labels need, so that converted code does not depend on fmt:
// {}, {1}, {{, }} and {:[[fill]align][0][width][.precision][d|x|X|o|e|f|g|s]}.
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstddef>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>

#include "opferry/error.h"

namespace opferry::detail {

struct FormatSpec {
  char fill = ' ';
  char align = 0;
  bool zero_padded = false;
  size_t width = 0;
  std::optional<size_t> precision;
  char type = 0;
};

// Removes the first character if it is one of `choices`, and returns it or else 0.
inline char take_one_of(std::string_view& text, std::string_view choices) {
  if (text.empty() || choices.find(text.front()) == std::string_view::npos) return 0;
  const char taken = text.front();
  text.remove_prefix(1);
  return taken;
}

inline std::optional<size_t> take_number(std::string_view& text) {
  uint16_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

inline FormatSpec take_spec(std::string_view& text) {
  constexpr std::string_view kAlignments = "<>^";
  FormatSpec spec;
  if (text.size() > 1 && text[0] != '}' && kAlignments.find(text[1]) != std::string_view::npos) {
    spec.fill = text.front();
    text.remove_prefix(1);
  }
  spec.align = take_one_of(text, kAlignments);
  spec.zero_padded = take_one_of(text, "0") != 0 && spec.align == 0;
  spec.width = take_number(text).value_or(0);
  if (take_one_of(text, ".") != 0) spec.precision = take_number(text);
  spec.type = take_one_of(text, "dxXoefgs");
  return spec;
}

template <typename T>
std::string format_value(const T& value, const FormatSpec& spec) {
  std::array<char, 64> digits{};
  char* const end = digits.data() + digits.size();
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool> && !std::is_same_v<T, char>) {
    const int base = spec.type == 'x' || spec.type == 'X' ? 16 : spec.type == 'o' ? 8 : 10;
    std::string text(digits.data(), std::to_chars(digits.data(), end, value, base).ptr);
    if (spec.type == 'X') std::transform(text.begin(), text.end(), text.begin(), ::toupper);
    return text;
  } else {
    if constexpr (std::is_floating_point_v<T>) {
      if (!spec.precision && spec.type == 0) {
        return {digits.data(), std::to_chars(digits.data(), end, value).ptr};
      }
    }
    std::ostringstream out;
    out.precision(static_cast<std::streamsize>(spec.precision.value_or(6)));
    if (spec.type == 'f') out << std::fixed;
    if (spec.type == 'e') out << std::scientific;
    if (spec.type != 'd') out << std::boolalpha;
    out << value;
    if constexpr (std::is_convertible_v<T, std::string_view>) {
      return out.str().substr(0, spec.precision.value_or(std::string::npos));
    } else {
      return out.str();
    }
  }
}

template <typename T>
std::string format_field(const T& value, const FormatSpec& spec) {
  constexpr bool kIsNumber =
      std::is_arithmetic_v<T> && !std::is_same_v<T, bool> && !std::is_same_v<T, char>;
  std::string text = format_value(value, spec);
  if (text.size() >= spec.width) return text;
  const size_t padding = spec.width - text.size();
  if (kIsNumber && spec.zero_padded) return text.insert(text[0] == '-' ? 1 : 0, padding, '0');
  const char align = spec.align != 0 ? spec.align : kIsNumber ? '>' : '<';
  const size_t before = align == '>' ? padding : align == '^' ? padding / 2 : 0;
  return std::string(before, spec.fill) + text + std::string(padding - before, spec.fill);
}

template <typename... Args>
std::string format(std::string_view pattern, const Args&... args) {
  std::string result;
  size_t next = 0;
  for (std::string_view rest = pattern; !rest.empty();) {
    const char first = rest.front();
    rest.remove_prefix(1);
    if ((first != '{' && first != '}') || take_one_of(rest, {&first, 1}) != 0) {
      result += first;
      continue;
    }
    const size_t wanted = take_number(rest).value_or(next++);
    const FormatSpec spec = take_one_of(rest, ":") != 0 ? take_spec(rest) : FormatSpec();
    OPFERRY_CHECK_VALUE(first == '{' && take_one_of(rest, "}") != 0, "the label \"", pattern,
                        "\" has an unmatched brace or an unknown format");
    OPFERRY_CHECK_VALUE(wanted < sizeof...(Args), "the label \"", pattern, "\" needs more than ",
                        sizeof...(Args), " arguments");
    size_t position = 0;
    ((position++ == wanted ? void(result += format_field(args, spec)) : void()), ...);
  }
  return result;
}

}  // namespace opferry::detail
