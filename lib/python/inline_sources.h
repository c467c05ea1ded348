#pragma once

// load_inline takes C++ as Python strings, which need both engines.

#include <llvm/Support/JSON.h>

#include <optional>
#include <string>
#include <vector>

#include "opferry/convert.h"

namespace opferry {

/// The conversion of C++ and CUDA text that was found inside other files.
struct InlineConversion {
  llvm::json::Object answer;  ///< The changed `files`, and the `findings`.
  std::vector<std::string> runtime_files;
};

/// If the Python converter's `response` has `inline` files, converts them as a project of their
/// own, with the rules and flags of `options`.
std::optional<InlineConversion> convert_inline_sources(const llvm::json::Object& response,
                                                       const Options& options);

}  // namespace opferry
