#include "lib/base/installation.h"

#include <dlfcn.h>

namespace opferry {

fs::path own_file() {
  static const char kAnchor = 0;
  Dl_info module = {};
  const bool is_library =
      dladdr(&kAnchor, &module) != 0 &&
      fs::path(module.dli_fname).filename().native().find(".so") != std::string::npos;
  return is_library ? module.dli_fname : "/proc/self/exe";
}

fs::path install_prefix() {
  std::error_code ignored;
  return fs::canonical(own_file(), ignored).parent_path().parent_path();
}

}  // namespace opferry
