#pragma once

// The layers of torch::nn are a quarter of the time of precompiling PyTorch, and few extensions
// name one. For the others, three empty headers hide them.

#include <llvm/ADT/StringRef.h>

#include "lib/discover/project.h"
#include "lib/parse/invocation.h"

namespace opferry {

/// For the shared header's command.
inline constexpr const char* kHideLayers = "-I/opferry/no-layers";

/// Adds those headers. A parse needs them too, if it starts from a header that was made with them.
void mount_empty_layer_headers(Invocation& invocation);

/// Whether C++ text has the namespace nn, or one of its headers.
bool names_layers(llvm::StringRef text);

/// One answer serves all of a project's files, so that a run does not precompile both ways.
bool may_name_layers(const Project& project);

}  // namespace opferry
