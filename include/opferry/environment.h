#pragma once

// A conversion reads much that opferry does not ship. This tells what is there before one fails.

#include <filesystem>
#include <string>
#include <vector>

#include "opferry/convert.h"

namespace opferry {

/// Something on the machine that a conversion reads.
struct Prerequisite {
  std::string name;
  std::filesystem::path location;  ///< Empty if it is missing.
  bool is_essential = true;        ///< Whether nothing converts without it.
  std::string remedy;              ///< What it is for, and how to get it.
};

/// What a conversion with these options would find. Throws Error for a mistaken option.
std::vector<Prerequisite> examine_environment(const Options& options);

/// The programs and packages that only some commands or some projects need. Throws Error as above.
std::vector<Prerequisite> examine_optional_parts(const Options& options);

}  // namespace opferry
