// Random generators for GPUs. The default ones are the framework's, so that seeding it seeds them,
// and its kernels and ours never draw the same numbers.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "opferry/cuda/capture.h"
#include "opferry/cuda/philox.h"
#include "opferry/device_guard.h"
#include "opferry/target/gpu.h"

namespace opferry {

class CudaGraph;

// Hands out ranges of one Philox sequence. Callers hold mutex_ while they use it.
class CudaGenerator {
 public:
  enum class Owner { kFramework, kSelf };

  CudaGenerator(DeviceIndex index, Owner owner) : device_(detail::gpu(index)), owner_(owner) {}

  Device device() const { return device_; }

  uint64_t current_seed() { return advance(0).first; }
  void set_current_seed(uint64_t seed) {
    if (owner_ == Owner::kFramework) target::gpu::seed_philox(device_.index(), seed);
    own_state_ = {seed, 0};
  }
  uint64_t seed() {
    std::random_device entropy;
    const uint64_t fresh = (uint64_t{entropy()} << 21U) ^ entropy();  // Fits a double.
    set_current_seed(fresh);
    return fresh;
  }

  uint64_t get_offset() { return advance(0).second; }
  void set_offset(uint64_t offset) {
    OPFERRY_CHECK(offset % kBlock == 0, "a Philox offset must be a multiple of 4, not ", offset);
    set_current_seed(current_seed());
    advance(offset);
  }
  uint64_t philox_offset_per_thread() { return get_offset(); }
  void set_philox_offset_per_thread(uint64_t offset) { set_offset(offset); }

  // Reserves `increment` numbers for each thread of a kernel; returns the seed and the offset.
  std::pair<uint64_t, uint64_t> philox_engine_inputs(uint64_t increment) {
    assert_not_capturing("philox_engine_inputs cannot be called");
    return reserve(increment);
  }

  // The same, in a form that draws new numbers on each replay of a CudaGraph.
  PhiloxState philox_cuda_state(uint64_t increment) {
    if (capture_status() == CaptureStatus::None) {
      const auto [seed, offset] = reserve(increment);
      return {seed, offset};
    }
    OPFERRY_CHECK(capture_ != nullptr,
                  "random numbers cannot be drawn during this CUDA graph capture, because every "
                  "replay would repeat them: capture with an opferry::CudaGraph that knows the "
                  "generator");
    const PhiloxState state(capture_->seed_and_offset, capture_->seed_and_offset + 1,
                            capture_->drawn);
    capture_->drawn += whole_blocks(increment);
    return state;
  }

  std::mutex mutex_;

 private:
  friend class CudaGraph;

  // What one graph draws from this generator.
  struct Capture {
    int64_t* seed_and_offset = nullptr;  // On the device; written before each replay.
    uint64_t drawn = 0;
  };

  // Philox yields four numbers at a time, and kernels count on starting at a multiple of that.
  static constexpr uint64_t kBlock = 4;
  static constexpr uint64_t kDefaultSeed = 67280421310721;

  static uint64_t whole_blocks(uint64_t count) { return (count + kBlock - 1) / kBlock * kBlock; }

  std::pair<uint64_t, uint64_t> advance(uint64_t increment) {
    if (owner_ == Owner::kFramework) return target::gpu::advance_philox(device_.index(), increment);
    return {own_state_.first, std::exchange(own_state_.second, own_state_.second + increment)};
  }

  std::pair<uint64_t, uint64_t> reserve(uint64_t increment) {
    while (true) {
      const auto range = advance(whole_blocks(increment));
      if (range.second % kBlock == 0) return range;
      advance(kBlock - range.second % kBlock);  // The framework's own kernels do not round.
    }
  }

  Device device_;
  Owner owner_;
  std::pair<uint64_t, uint64_t> own_state_{kDefaultSeed, 0};
  Capture* capture_ = nullptr;
};

// A shared handle to a CudaGenerator; it may be undefined.
class Generator {
 public:
  Generator() = default;
  explicit Generator(std::shared_ptr<CudaGenerator> generator) : generator_(std::move(generator)) {}

  bool defined() const { return generator_ != nullptr; }

  template <typename T = CudaGenerator>
  T* get() const {
    OPFERRY_CHECK(defined(), "the generator is undefined");
    return generator_.get();
  }

  std::mutex& mutex() const { return get()->mutex_; }
  Device device() const { return get()->device(); }
  uint64_t current_seed() const { return get()->current_seed(); }
  void set_current_seed(uint64_t seed) const { get()->set_current_seed(seed); }
  uint64_t seed() const { return get()->seed(); }
  uint64_t get_offset() const { return get()->get_offset(); }
  void set_offset(uint64_t offset) const { get()->set_offset(offset); }

  friend bool operator==(const Generator& a, const Generator& b) {
    return a.generator_ == b.generator_;
  }
  friend bool operator!=(const Generator& a, const Generator& b) { return !(a == b); }

 private:
  std::shared_ptr<CudaGenerator> generator_;
};

inline const Generator& default_cuda_generator(DeviceIndex index = -1) {
  const DeviceIndex device = detail::gpu_index(index);
  static const auto& generators = *[] {
    auto* all = new std::vector<Generator>;
    for (DeviceIndex i = 0; i < device_count(); ++i) {
      all->emplace_back(std::make_shared<CudaGenerator>(i, CudaGenerator::Owner::kFramework));
    }
    return all;
  }();
  return generators[device];
}

inline Generator create_cuda_generator(DeviceIndex index = -1) {
  return Generator(std::make_shared<CudaGenerator>(index, CudaGenerator::Owner::kSelf));
}

template <typename T>
T* check_generator(const std::optional<Generator>& generator) {
  OPFERRY_CHECK(generator.has_value(), "expected a generator, but got none");
  return generator->get<T>();
}

template <typename T>
T* get_generator_or_default(const std::optional<Generator>& generator, const Generator& fallback) {
  return (generator && generator->defined() ? *generator : fallback).get<T>();
}

namespace detail {

inline void seed_gpu(DeviceIndex index, uint64_t seed) {
  const Generator& generator = default_cuda_generator(index);
  const std::lock_guard lock(generator.mutex());
  generator.set_current_seed(seed);
}

}  // namespace detail

// Both do nothing where there is no GPU.
inline void cuda_manual_seed(uint64_t seed) {
  if (cuda_is_available()) detail::seed_gpu(-1, seed);
}

inline void cuda_manual_seed_all(uint64_t seed) {
  for (DeviceIndex index = 0; index < device_count(); ++index) detail::seed_gpu(index, seed);
}

}  // namespace opferry
