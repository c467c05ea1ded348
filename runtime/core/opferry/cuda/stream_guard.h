// Guards that make a stream current for a scope.
#pragma once

#include <deque>
#include <optional>

#include "opferry/array_ref.h"
#include "opferry/cuda/stream.h"
#include "opferry/device_guard.h"

namespace opferry {
namespace detail {

// Swaps the current stream of one device, whichever device is current.
class StreamSwap {
 public:
  explicit StreamSwap(const Stream& stream) : device_(stream.device()) {
    if (device_.is_cuda()) saved_ = target::gpu::exchange_stream(device_.index(), stream);
  }
  StreamSwap(const StreamSwap&) = delete;
  StreamSwap& operator=(const StreamSwap&) = delete;
  ~StreamSwap() {
    if (!device_.is_cuda()) return;
    ignoring_errors([this] { target::gpu::restore_stream(device_.index(), saved_); });
  }

 private:
  Device device_;
  target::gpu::SavedStream saved_{};
};

}  // namespace detail

// Makes a stream and its device current. For the CPU's stream it does nothing.
class StreamGuard {
 public:
  explicit StreamGuard(const Stream& stream)
      : device_guard_(stream.device()),
        original_(stream.device().is_cuda() ? opferry::current_stream(original_device().index())
                                            : stream),
        current_(stream),
        swap_(std::in_place, stream) {}

  void reset_stream(const Stream& stream) {
    OPFERRY_CHECK(stream.device_type() == current_.device_type(), "a guard for a stream of ",
                  current_.device(), " cannot take one of ", stream.device());
    device_guard_.reset_device(stream.device());
    swap_.emplace(stream);
    current_ = stream;
  }

  Stream original_stream() const { return original_; }
  Stream current_stream() const { return current_; }
  Device original_device() const { return device_guard_.original_device(); }
  Device current_device() const { return device_guard_.current_device(); }

 private:
  DeviceGuard device_guard_;
  Stream original_;
  Stream current_;
  std::optional<detail::StreamSwap> swap_;
};

// A StreamGuard that accepts only CUDA streams.
class CudaStreamGuard : public StreamGuard {
 public:
  explicit CudaStreamGuard(const Stream& stream) : StreamGuard(cuda_stream(stream)) {}
};

namespace detail {

template <typename Guard>
class OptionalStreamGuard {
 public:
  OptionalStreamGuard() = default;
  explicit OptionalStreamGuard(const std::optional<Stream>& stream) {
    if (stream) guard_.emplace(*stream);
  }

  void reset_stream(const Stream& stream) {
    if (guard_) {
      guard_->reset_stream(stream);
    } else {
      guard_.emplace(stream);
    }
  }
  void reset() { guard_.reset(); }

  std::optional<Stream> original_stream() const {
    return guard_ ? std::optional(guard_->original_stream()) : std::nullopt;
  }
  std::optional<Stream> current_stream() const {
    return guard_ ? std::optional(guard_->current_stream()) : std::nullopt;
  }

 private:
  std::optional<Guard> guard_;
};

}  // namespace detail

using OptionalStreamGuard = detail::OptionalStreamGuard<StreamGuard>;
using OptionalCudaStreamGuard = detail::OptionalStreamGuard<CudaStreamGuard>;

// Makes each stream current on its own device, and leaves the current device alone.
class MultiStreamGuard {
 public:
  explicit MultiStreamGuard(ArrayRef<Stream> streams) {
    for (const Stream& stream : streams) swaps_.emplace_back(stream);
  }
  MultiStreamGuard(const MultiStreamGuard&) = delete;
  MultiStreamGuard& operator=(const MultiStreamGuard&) = delete;
  ~MultiStreamGuard() {
    while (!swaps_.empty()) swaps_.pop_back();  // In reverse: two may share a device.
  }

 private:
  std::deque<detail::StreamSwap> swaps_;
};

}  // namespace opferry
