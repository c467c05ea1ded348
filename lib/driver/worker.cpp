#include "opferry/worker.h"

#include <array>

#include "lib/parse/compiler.h"
#include "lib/parse/parse_task.h"
#include "lib/parse/precompile.h"
#include "lib/rewrite/reformat.h"

namespace opferry {

void serve_as_worker(int argc, char** argv) {
  const std::array tasks = {kFindStandardLibrary, kKeepParsing,      kParse,
                            kPrecompilePreamble,  kPrecompileShared, kReformat};
  serve_if_worker({argv, argv + argc}, tasks);
}

}  // namespace opferry
