#pragma once

// A preamble is the other libraries' headers that a unit includes before the project's first line
// of code, precompiled on top of PyTorch's. It holds none of the project's text, so it outlasts
// edits to any of its files, and serves each unit and configuration that starts the same way.

#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace opferry {

/// What the flags and the project's directives did, in order, up to the last of those includes.
struct Opening {
  struct Step {
    std::string directive;  ///< An #include, a #define or an #undef.
    std::string header;     ///< As it is written, for an #include.
    std::string macro;      ///< Or else the macro's name.
    bool is_flag = false;

    bool operator==(const Step&) const = default;
  };

  std::vector<Step> steps;
  std::uint64_t bytes = 0;  ///< Of the headers that this made Clang read.
};

/// The text that is precompiled for `opening`. It exists only in memory.
inline constexpr const char* kPreamblePath = "/opferry/preamble.h";
std::string preamble_text(const Opening& opening);

/// Every word that a preamble's headers depend on: their identifiers, and their own real paths.
/// Words are kept as hashes, so one may be taken for another, which only costs time.
struct Vocabulary {
  struct Entry {
    std::uint32_t hash = 0;
    /// If the word is a macro that the headers change, how many includes it takes to settle it.
    std::uint32_t settled_after = 0;
  };

  static std::uint32_t hash_of(std::string_view word) { return llvm::xxh3_64bits(word); }

  const Entry* find(std::string_view word) const {
    const std::uint32_t hash = hash_of(word);
    const auto found = std::ranges::lower_bound(entries, hash, {}, &Entry::hash);
    return found != entries.end() && found->hash == hash ? &*found : nullptr;
  }

  std::vector<Entry> entries;  ///< By hash.
};

struct Preamble {
  Opening opening;
  Vocabulary vocabulary;
};

}  // namespace opferry
