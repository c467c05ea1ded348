// What a caller lends to a call: its streams and its allocator.
#pragma once

#include <utility>
#include <vector>

#include "opferry/error.h"
#include "tvm/ffi/extra/c_env_api.h"

namespace opferry::detail {

/// The current stream is TVM FFI's, so that other TVM FFI code sees it. A Call sets it to the
/// caller's, for each device that it comes to use, and at its end puts back what was there.
class Call {
 public:
  Call() : outer_(std::exchange(innermost(), this)) {}
  OPFERRY_DISABLE_COPY_AND_ASSIGN(Call);
  ~Call() {
    for (const Loan& loan : loans_) TVMFFIEnvSetStream(kDLCUDA, loan.device, loan.before, nullptr);
    innermost() = outer_;
  }

  /// Null in a thread that the module's own code has started.
  static Call* current() { return innermost(); }

  /// Either may be null.
  void borrow(DLPackCurrentWorkStream streams, DLPackManagedTensorAllocator allocator) {
    streams_ = streams;
    allocator_ = allocator;
  }

  /// The caller's stream for the device. If it has no way to say, TVM FFI's stays.
  void* adopt_stream(int device) {
    for (const Loan& loan : loans_) {
      if (loan.device == device) return loan.stream;
    }
    void* before = TVMFFIEnvGetStream(kDLCUDA, device);
    void* stream = before;
    if (streams_ != nullptr) {
      OPFERRY_CHECK(streams_(kDLCUDA, device, &stream) == 0,
                    "The caller's framework has no stream for cuda:", device);
    }
    loans_.push_back({device, stream, before});
    TVMFFIEnvSetStream(kDLCUDA, device, stream, nullptr);
    return stream;
  }

  /// Null under a stream guard: the caller's allocator would not know of that stream.
  DLPackManagedTensorAllocator allocator_for(int device) {
    void* callers = adopt_stream(device);
    return callers == TVMFFIEnvGetStream(kDLCUDA, device) ? allocator_ : nullptr;
  }

 private:
  struct Loan {
    int device;
    void* stream;
    void* before;
  };

  OPFERRY_HIDDEN static Call*& innermost() {
    thread_local Call* call = nullptr;
    return call;
  }

  Call* outer_;
  DLPackCurrentWorkStream streams_ = nullptr;
  DLPackManagedTensorAllocator allocator_ = nullptr;
  std::vector<Loan> loans_;
};

}  // namespace opferry::detail
