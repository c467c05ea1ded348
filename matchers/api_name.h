#pragma once

// PyTorch has several names for most things, and a rule should have to list only one.

#include <string>
#include <string_view>

namespace opferry {

/// Whether `name` is one of PyTorch's outermost namespaces.
bool is_torch_namespace(std::string_view name);

/// Whether `header`, as written in an #include, lies in one of PyTorch's folders.
bool is_torch_header(std::string_view header);

/// One spelling for all the names of a declaration. PyTorch's namespaces import each other, and
/// declarations move among them between releases, so `torch::headeronly::Half` is `at::Half`.
std::string api_key(std::string_view qualified_name);

/// What follows the last `::`.
std::string_view unqualified(std::string_view qualified_name);

}  // namespace opferry
