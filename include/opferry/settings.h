#pragma once

// A project's settings file makes the command line, the hook and the editor agree.

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "opferry/convert.h"

namespace opferry {

inline constexpr std::string_view kSettingsFile = ".opferry.yaml";

/// Which findings make a check fail.
enum class FailOn : std::uint8_t { kAny, kUnsupported };

/// What the settings say beyond Options.
struct Settings {
  std::filesystem::path file;  ///< Empty if there is none.
  FailOn fail_on = FailOn::kAny;
};

/// Reads the nearest settings file at or above `path`, within its repository, into `options`.
/// What is set there already wins. Throws Error with the line and key of a mistake.
Settings apply_settings(const std::filesystem::path& path, Options& options);

}  // namespace opferry
