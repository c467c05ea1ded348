#pragma once

// Clang runs in worker processes. The library starts the `opferry` program of its installation for
// that, unless the host offers itself.

namespace opferry {

/// Lets the calling program be its own worker. Call it first in `main`. It does not return in a
/// process that the library has started.
void serve_as_worker(int argc, char** argv);

}  // namespace opferry
