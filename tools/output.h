#pragma once

// The library only describes changes. This puts them on the disk.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <vector>

#include "opferry/convert.h"
#include "opferry/sync.h"

namespace opferry::cli {

/// The absolute path of the output folder. Throws Error if it is, or plainly holds, the input.
std::filesystem::path check_output_folder(const std::filesystem::path& output,
                                          const std::vector<std::filesystem::path>& inputs);

/// Throws Error if `sync` would write to the input, which may lie inside the port.
void check_spares_input(const Sync& sync);

/// Throws Error if a run that was writing to `port` has not been finished.
void check_is_settled(const std::filesystem::path& port);

struct WrittenSync {
  Sync sync;
  std::size_t written = 0;  ///< Files of the port, not those of its record.
};

/// Carries out what `plan` returns. If the port changes meanwhile, it plans again for what is left.
/// `announce` is called with each plan before anything is written. Throws Error.
WrittenSync write_sync(const std::filesystem::path& port, const std::function<Sync()>& plan,
                       const std::function<void(const Sync&)>& announce);

struct WrittenInPlace {
  Conversion conversion;
  std::size_t written = 0;
};

/// Makes the changes that `convert` returns. If one of the files is saved meanwhile, it converts
/// again. Throws Error.
WrittenInPlace write_in_place(const std::function<Conversion()>& convert);

/// The line that closes a run which wrote `count` files.
std::string files_written(std::size_t count);

/// Whether `path` is `folder` or lies below it, judged by spelling alone.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace opferry::cli
