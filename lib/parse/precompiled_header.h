#pragma once

// Keeps the precompiled header valid, and has only one of many threads and runs make it.

#include <mutex>
#include <optional>
#include <stop_token>
#include <vector>

#include "lib/base/descriptor.h"
#include "lib/cache/cache.h"

namespace opferry {

/// PyTorch's headers, precompiled for one language and shared by all files and projects. Threads
/// may share an instance. Its functions throw Error if the headers do not compile.
class PrecompiledHeader {
 public:
  PrecompiledHeader(const Cache& cache, std::vector<std::string> command, std::stop_token cancel);

  /// Differs whenever one of the headers does. Results that rest on them are named after it.
  /// 0 if it could not be built.
  std::uint64_t identity();

  /// Where it can be read, or nothing if there is nowhere to write it.
  std::string path();

 private:
  struct Record {
    std::uint64_t identity = 0;
    std::uint64_t checksum = 0;  ///< Of the file, for when its state is no longer the one below.
    std::uint64_t state = 0;
  };

  void prepare();
  bool open_entry(const Cache& cache);
  bool build(const Cache& cache);

  const Cache& cache_;
  std::vector<std::string> command_;
  std::stop_token cancel_;
  std::string name_;

  std::mutex mutex_;
  bool is_prepared_ = false;
  std::uint64_t identity_ = 0;
  Descriptor file_;  ///< Held open, since another run may replace or evict it.
};

}  // namespace opferry
