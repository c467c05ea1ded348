#pragma once

// Turns plain data into bytes and back, between two runs of the same build of the program.

#include <filesystem>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>

namespace opferry::archive {

template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++26-extensions"
/// Calls `visit` on each member of an aggregate, so that a new one cannot be forgotten.
template <class T, class Visit>
void for_each_member(T& value, Visit visit) {
  auto& [... members] = value;
  (visit(members), ...);
}
#pragma clang diagnostic pop

template <class T>
void save(std::string& bytes, const T& value) {
  if constexpr (std::is_convertible_v<const T&, std::string_view>) {
    const std::string_view text = value;
    save(bytes, text.size());
    bytes += text;
  } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
    save(bytes, value.native());
  } else if constexpr (Optional<T>) {
    save(bytes, value.has_value());
    if (value) save(bytes, *value);
  } else if constexpr (std::ranges::range<T>) {
    save(bytes, value.size());
    for (const auto& element : value) save(bytes, element);
  } else if constexpr (std::has_unique_object_representations_v<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else {
    for_each_member(value, [&](const auto& member) { save(bytes, member); });
  }
}

/// Consumes one value from the front of `bytes`. A string_view in it refers to them.
template <class T>
T load(std::string_view& bytes) {
  T value{};
  if constexpr (std::is_convertible_v<const T&, std::string_view> ||
                std::is_same_v<T, std::filesystem::path>) {
    const auto size = load<std::size_t>(bytes);
    value = bytes.substr(0, size);
    bytes.remove_prefix(size);
  } else if constexpr (Optional<T>) {
    if (load<bool>(bytes)) value = load<typename T::value_type>(bytes);
  } else if constexpr (std::ranges::range<T>) {
    for (auto count = load<std::size_t>(bytes); count > 0; --count) {
      if constexpr (requires { typename T::mapped_type; }) {
        value.insert(load<std::pair<typename T::key_type, typename T::mapped_type>>(bytes));
      } else {
        value.insert(value.end(), load<typename T::value_type>(bytes));
      }
    }
  } else if constexpr (std::has_unique_object_representations_v<T>) {
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof value));
  } else {
    for_each_member(value, [&]<class Member>(Member& member) { member = load<Member>(bytes); });
  }
  return value;
}

/// Equal values give equal bytes, so these also serve as a key.
template <class... T>
std::string pack(const T&... values) {
  std::string bytes;
  (save(bytes, values), ...);
  return bytes;
}

template <class T>
T unpack(std::string_view bytes) {
  return load<T>(bytes);
}

}  // namespace opferry::archive
