// The two doors of a built library: Python's `import`, and tvm_ffi.load_module.
//
// They are compiled apart from the extension's own files, and at the same time.
#pragma once

#include <cstdint>

#include "opferry/macros.h"
#include "opferry/module/definition.h"

struct _object;  // NOLINT(bugprone-reserved-identifier): PyObject
struct _ts;      // NOLINT(bugprone-reserved-identifier): PyThreadState

namespace opferry {

/// Lets other Python threads run until the end of the scope. With no lock held it does nothing.
class gil_scoped_release {
 public:
  gil_scoped_release();
  OPFERRY_DISABLE_COPY_AND_ASSIGN(gil_scoped_release);
  ~gil_scoped_release();

 private:
  _ts* state_;
};

class gil_scoped_acquire {
 public:
  gil_scoped_acquire();
  OPFERRY_DISABLE_COPY_AND_ASSIGN(gil_scoped_acquire);
  ~gil_scoped_acquire();

 private:
  int state_;
};

namespace detail {

/// The library's functions and results outlive the handle of whoever loaded it.
OPFERRY_HIDDEN void stay_loaded();

/// TVM FFI finds a library's functions by symbol, but these are named at run time. So this begins
/// with TVM FFI's list of what a library embeds: one module, of a kind whose loader it registers.
class Library {
 public:
  using Body = void (*)(Module&);

  Library(const char* name, Body body);
  OPFERRY_DISABLE_COPY_AND_ASSIGN(Library);
  ~Library() = default;

  /// The first call runs the body.
  Contents& contents();
  /// What PyInit_NAME returns.
  _object* python_definition();

 private:
  /// Each array comes after its length.
  struct Embedded {
    uint64_t bytes_that_follow = sizeof(Embedded) - sizeof(uint64_t);
    uint64_t import_starts[3] = {2, 0, 0};
    uint64_t imports[1] = {0};
    uint64_t kind_length = sizeof kind;
    char kind[24] = "opferry.";
    uint64_t unread_payload[2] = {sizeof(uint64_t), 0};
  };

  Embedded embedded_;
  const char* name_;
  Body body_;
  Contents* contents_ = nullptr;  // Never destroyed, since a default may hold Python's memory.
};

}  // namespace detail
}  // namespace opferry
