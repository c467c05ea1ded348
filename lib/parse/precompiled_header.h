#pragma once

// Keeps a precompiled header valid, and has only one of many threads and runs make it.

#include <functional>
#include <mutex>
#include <stop_token>
#include <vector>

#include "lib/base/descriptor.h"
#include "lib/base/isolation.h"
#include "lib/cache/cache.h"

namespace opferry {

/// A precompiled header in the cache, made when it is first asked for. Threads may share an
/// instance. Its functions throw what the making throws.
class PrecompiledHeader {
 public:
  /// Runs a task that writes `output` and answers with a Precompiled.
  using Maker = std::function<Isolated(const fs::path& output)>;

  /// The one with PyTorch's headers, which all files and projects of a language share.
  PrecompiledHeader(const Cache& cache, const std::vector<std::string>& command,
                    const std::stop_token& cancel);
  PrecompiledHeader(const Cache& cache, std::string name, Maker make, std::stop_token cancel,
                    Cache::Check check = Cache::Check::kAlways);

  /// Differs whenever one of the headers does. Results that rest on them are named after it.
  /// 0 if it could not be built.
  std::uint64_t identity() { return prepare().identity; }
  /// Of the file. Another precompiled header can build only on these very bytes.
  std::uint64_t checksum() { return prepare().checksum; }
  const std::string& notes() { return prepare().notes; }

  /// Not open if there is nowhere to write it.
  const Descriptor& file() {
    prepare();
    return file_;
  }

 private:
  struct Record {
    std::uint64_t identity = 0;
    std::uint64_t checksum = 0;  ///< For when the file's state is no longer the one below.
    std::uint64_t state = 0;
    std::string notes;
  };

  const Record& prepare();
  bool open_entry(const Cache& cache);
  bool build(const Cache& cache);

  const Cache& cache_;
  std::string name_;
  Maker make_;
  std::stop_token cancel_;
  Cache::Check check_;

  std::mutex mutex_;
  bool is_prepared_ = false;
  Record record_;
  Descriptor file_;  ///< Held open, since another run may replace or evict it.
};

/// The include folders that Clang takes from the environment.
std::string implicit_search_path();

}  // namespace opferry
