#pragma once

// Every stage speaks of places in the sources as byte offsets, so that none has to decode text.

#include <compare>
#include <cstdint>

namespace opferry {

/// The index of one of the project's source files.
using FileId = std::uint32_t;

/// The bytes [begin, end) of a file.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  bool empty() const { return begin == end; }
  std::uint32_t size() const { return end - begin; }
  bool contains(std::uint32_t offset) const { return begin <= offset && offset < end; }
  bool contains(Span other) const { return begin <= other.begin && other.end <= end; }
  auto operator<=>(const Span&) const = default;
};

}  // namespace opferry
