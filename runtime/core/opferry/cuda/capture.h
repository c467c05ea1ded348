// Whether work is being captured into a CUDA graph, by anyone.
#pragma once

#include <cuda_runtime_api.h>

#include <ostream>
#include <string>

#include "opferry/cuda/check.h"
#include "opferry/cuda/stream.h"

namespace opferry {

enum class CaptureStatus : int {
  None = cudaStreamCaptureStatusNone,
  Active = cudaStreamCaptureStatusActive,
  Invalidated = cudaStreamCaptureStatusInvalidated,
};

inline std::ostream& operator<<(std::ostream& out, CaptureStatus status) {
  return out << "cudaStreamCaptureStatus"
             << (status == CaptureStatus::None     ? "None"
                 : status == CaptureStatus::Active ? "Active"
                                                   : "Invalidated");
}

inline CaptureStatus capture_status(const Stream& stream = current_stream()) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  OPFERRY_CUDA_CHECK(cudaStreamIsCapturing(stream, &status));
  return static_cast<CaptureStatus>(status);
}

inline void assert_not_capturing(const std::string& attempt) {
  OPFERRY_CHECK(capture_status() == CaptureStatus::None, attempt, " during CUDA graph capture");
}

// Sets, for a scope, how strictly this thread's unsafe calls are refused during a capture.
class CaptureModeGuard {
 public:
  CaptureModeGuard(cudaStreamCaptureMode mode) : other_(mode) {
    OPFERRY_CUDA_CHECK(cudaThreadExchangeStreamCaptureMode(&other_));
  }
  CaptureModeGuard(const CaptureModeGuard&) = delete;
  CaptureModeGuard& operator=(const CaptureModeGuard&) = delete;
  ~CaptureModeGuard() { OPFERRY_CUDA_IGNORE_ERROR(cudaThreadExchangeStreamCaptureMode(&other_)); }

 private:
  cudaStreamCaptureMode other_;
};

}  // namespace opferry
