#include "matchers/api_name.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace opferry {

bool is_torch_namespace(std::string_view name) {
  return llvm::is_contained({"at", "c10", "torch", "caffe2"}, name);
}

bool is_torch_header(std::string_view header) {
  const auto [folder, rest] = llvm::StringRef(header).split('/');
  return !rest.empty() &&
         llvm::is_contained({"ATen", "c10", "torch", "caffe2", "TH", "THC"}, folder);
}

std::string api_key(std::string_view qualified_name) {
  llvm::StringRef name = qualified_name;
  name.consume_front("::");
  auto [root, rest] = name.split("::");
  if (rest.empty() || !is_torch_namespace(root)) return name.str();
  if (rest.consume_front("headeronly::")) rest.consume_front("detail::");
  return "at::" + rest.str();
}

std::string_view unqualified(std::string_view qualified_name) {
  const std::size_t separator = qualified_name.rfind("::");
  return separator == std::string_view::npos ? qualified_name
                                             : qualified_name.substr(separator + 2);
}

}  // namespace opferry
