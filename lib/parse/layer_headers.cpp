#include "lib/parse/layer_headers.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace opferry {
namespace {

/// All that the real ones bring from outside torch::nn.
constexpr std::string_view kSideEffects = R"(
#if __has_include(<ATen/PadNd.h>)
#include <ATen/PadNd.h>
#endif
#include <torch/expanding_array.h>
)";

bool is_in_word(llvm::StringRef letter) {
  return !letter.empty() && (llvm::isAlnum(letter.front()) || letter.front() == '_');
}

}  // namespace

void mount_empty_layer_headers(Invocation& invocation) {
  invocation.mounted.insert({{"/opferry/no-layers/torch/nn/functional.h", ""},
                             {"/opferry/no-layers/torch/nn/modules.h", ""},
                             {"/opferry/no-layers/torch/nn/options.h", kSideEffects}});
}

bool names_layers(llvm::StringRef text) {
  for (auto at = text.find("nn"); at != llvm::StringRef::npos; at = text.find("nn", at + 2)) {
    const llvm::StringRef before = text.take_front(at);
    const llvm::StringRef after = text.drop_front(at + 2);
    if (is_in_word(before.take_back()) || is_in_word(after.take_front())) continue;
    if (before.ends_with("torch/") || before.rtrim().ends_with("::") ||
        after.ltrim().starts_with("::"))
      return true;
  }
  return false;
}

bool may_name_layers(const Project& project) {
  return llvm::any_of(project.sources(),
                      [](const SourceFile& file) { return names_layers(file.text.bytes()); });
}

}  // namespace opferry
