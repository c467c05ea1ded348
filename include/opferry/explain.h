#pragma once

// The rules alone do not tell what becomes of a Python name: the table of proofs and the target's
// own converter have a say too.

#include <optional>
#include <string_view>

#include "opferry/convert.h"

namespace opferry {

/// What a conversion with these options reports for the simplest call of `name`. Nothing if
/// `name` is not one below `torch`, or gets no finding. Throws Error.
std::optional<Finding> try_python_name(std::string_view name, Options options);

}  // namespace opferry
