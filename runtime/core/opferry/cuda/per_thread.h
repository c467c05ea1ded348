// One object for each thread and device, for library handles.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "opferry/cuda/capture.h"
#include "opferry/device.h"

namespace opferry::detail {

// Destroying a handle waits for the whole device and fails once CUDA has shut down. So a thread
// that ends leaves its objects to the next one, and none is ever destroyed.
template <typename T>
class ThreadLeases {
 public:
  ThreadLeases() = default;
  ThreadLeases(const ThreadLeases&) = delete;
  ThreadLeases& operator=(const ThreadLeases&) = delete;
  ~ThreadLeases() {
    const std::lock_guard lock(spares().mutex);
    for (const auto& [device, object] : leased_) {
      if (object != nullptr) spares().by_device[device].push_back(object);
    }
  }

  T& on(DeviceIndex device) {
    T*& object = leased_[device];
    if (object == nullptr) object = take_spare(device);
    if (object == nullptr) {
      const CaptureModeGuard relaxed(cudaStreamCaptureModeRelaxed);  // A new handle allocates.
      object = new T;
    }
    return *object;
  }

 private:
  struct Spares {
    std::mutex mutex;
    std::map<DeviceIndex, std::vector<T*>> by_device;
  };

  static Spares& spares() {
    static auto& instance = *new Spares;
    return instance;
  }

  static T* take_spare(DeviceIndex device) {
    const std::lock_guard lock(spares().mutex);
    std::vector<T*>& objects = spares().by_device[device];
    if (objects.empty()) return nullptr;
    T* object = objects.back();
    objects.pop_back();
    return object;
  }

  std::map<DeviceIndex, T*> leased_;
};

// `device` is the current one.
template <typename T>
T& per_thread(DeviceIndex device) {
  thread_local ThreadLeases<T> leases;
  return leases.on(device);
}

}  // namespace opferry::detail
