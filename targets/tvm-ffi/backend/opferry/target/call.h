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
    if (first_.device >= 0) end(first_);
    for (const Loan& loan : others_) end(loan);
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
  void* adopt_stream(int device) { return first_.device == device ? first_.stream : take(device); }

  /// Null under a stream guard: the caller's allocator would not know of that stream.
  DLPackManagedTensorAllocator allocator_for(int device) {
    void* callers = adopt_stream(device);
    return callers == TVMFFIEnvGetStream(kDLCUDA, device) ? allocator_ : nullptr;
  }

 private:
  struct Loan {
    int device = -1;
    void* stream = nullptr;
    void* before = nullptr;
  };

  void* take(int device) {
    for (const Loan& loan : others_) {
      if (loan.device == device) return loan.stream;
    }
    void* before = TVMFFIEnvGetStream(kDLCUDA, device);
    void* stream = before;
    if (streams_ != nullptr) {
      OPFERRY_CHECK(streams_(kDLCUDA, device, &stream) == 0,
                    "The caller's framework has no stream for cuda:", device);
    }
    (first_.device < 0 ? first_ : others_.emplace_back()) = {device, stream, before};
    if (stream != before) TVMFFIEnvSetStream(kDLCUDA, device, stream, nullptr);
    return stream;
  }

  static void end(const Loan& loan) {
    TVMFFIEnvSetStream(kDLCUDA, loan.device, loan.before, nullptr);
  }

  OPFERRY_HIDDEN static Call*& innermost() {
    thread_local Call* call = nullptr;
    return call;
  }

  Call* outer_;
  DLPackCurrentWorkStream streams_ = nullptr;
  DLPackManagedTensorAllocator allocator_ = nullptr;
  Loan first_;  // Apart, so that a call on one device stays off the heap.
  std::vector<Loan> others_;
};

}  // namespace opferry::detail
