#pragma once

// A parse on PyTorch's headers takes seconds, and a hook or an editor asks for the same one again.

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "lib/base/archive.h"
#include "lib/base/files.h"
#include "lib/cache/stamps.h"

namespace opferry {

/// Results kept between runs, in a folder that only its user can enter.
///
/// An entry is named after all that went into it, holds a checksum and the stamps of the files it
/// was read from, and is written whole or not at all. So runs may share the folder or be killed,
/// and whatever fails here only costs time. Threads may share an instance.
class Cache {
 public:
  /// `parent` may be empty, for the user's cache folder.
  Cache(const fs::path& parent, std::uint64_t max_bytes);
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  /// Drops the entries used longest ago, if there are now too many.
  ~Cache();

  /// Empty if no private folder was to be had.
  const fs::path& folder() const { return folder_; }

  /// The name of the entry for a result of this build of opferry.
  template <class... Parts>
  static std::string name(std::string_view kind, const Parts&... parts) {
    return portable_name(kind, archive::pack(this_build(), parts...));
  }
  /// The same for an entry that other builds may use too.
  static std::string portable_name(std::string_view kind, std::string_view identity);

  /// How often the files behind an entry are checked.
  enum class Check : std::uint8_t { kAlways, kOncePerInstance };

  template <class T>
  std::optional<T> find(const std::string& name, Check check = Check::kAlways) const {
    const std::optional<std::string> bytes = read(name, check);
    return bytes ? std::optional(archive::unpack<T>(*bytes)) : std::nullopt;
  }

  template <class T>
  void store(const std::string& name, const T& value, const FileStamps& stamps) const {
    write(name, archive::pack(stamps, value));
  }

  /// The entry, or else what `compute` returns, having noted in its argument what it read.
  template <class T, class Compute>
  T remember(const std::string& name, Compute compute) const {
    if (std::optional<T> known = find<T>(name)) return std::move(*known);
    FileStamps stamps;
    T value = compute(stamps);
    store(name, value, stamps);
    return value;
  }

 private:
  static std::uint64_t this_build();
  std::optional<std::string> read(const std::string& name, Check check) const;
  void write(const std::string& name, const std::string& payload) const;

  fs::path folder_;
  std::uint64_t max_bytes_;
  mutable std::atomic<bool> has_grown_ = false;
  mutable std::mutex mutex_;
  mutable std::map<std::uint64_t, std::string> checked_;  ///< Values, by their entries' checksums.
};

}  // namespace opferry
