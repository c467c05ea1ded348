#pragma once

#include <array>
#include <mutex>
#include <optional>

#include "lib/parse/toolchain.h"

namespace opferry {

/// PyTorch's headers, precompiled once for each language and shared by all files and projects.
///
/// An entry is named after the compiler and its flags. Beside it, a stamp records its own hash
/// and the size and time of each header in it; it is rebuilt if any of these has changed.
class HeaderCache {
 public:
  /// `folder` may be empty, for the user's cache folder.
  HeaderCache(const Toolchain& toolchain, fs::path folder);

  /// The precompiled header, built if need be. Safe to call from several threads. Throws Error.
  fs::path get(Language language);

 private:
  fs::path prepare(Language language);
  const fs::path& fallback_folder();

  const Toolchain& toolchain_;
  fs::path folder_;
  std::once_flag fallback_created_;
  std::optional<TemporaryFolder> fallback_;  ///< For when the cache cannot be written.

  struct Entry {
    std::mutex mutex;
    fs::path path;
  };
  std::array<Entry, 2> entries_;
};

}  // namespace opferry
