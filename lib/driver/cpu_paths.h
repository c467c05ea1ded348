#pragma once

// A function is often bound in one file and defined in another, so this reads tokens, not a parse.

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "lib/discover/project.h"

namespace opferry {

using Tokens = std::span<const Token>;

/// The index after the bracket that closes the one at `open`, or else the end.
std::size_t after_group(const SourceText& text, Tokens tokens, std::size_t open);

/// Follows the project's functions as they would run on CPU tensors. In doubt, they succeed.
class CpuPaths {
 public:
  explicit CpuPaths(const Project& project);

  /// Whether each function or macro of that name throws, or launches a kernel, before it returns.
  bool always_fails(std::string_view name);
  /// The same for the statements of one body.
  bool always_fails(const SourceFile& file, Tokens body);

 private:
  struct Body {
    const SourceFile* file;
    Tokens tokens;
  };

  void add_functions(const SourceFile& file);

  std::map<std::string_view, std::vector<Body>> bodies_;
  std::map<std::string_view, bool> failing_;
};

}  // namespace opferry
