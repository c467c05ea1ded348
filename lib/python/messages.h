#pragma once

// Findings and conversions as the JSON that the Python engine reads and writes.

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/JSON.h>

#include "lib/python/python_files.h"

namespace opferry {

llvm::json::Object to_json(const InlineResults& results);

InlineSources read_inline_sources(const llvm::json::Object& answer);

/// `text_of` gives what a file held, if it exists.
PythonConversion read_conversion(
    const llvm::json::Object& answer,
    llvm::function_ref<std::optional<std::string>(const std::string&)> text_of);

}  // namespace opferry
