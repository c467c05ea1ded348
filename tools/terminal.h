#pragma once

// All that the commands print, with colour only where a person is watching.

#include <cstdio>
#include <string_view>

#include "opferry/convert.h"
#include "opferry/plan.h"

namespace opferry::cli {

/// The variable's value, or nothing if it is unset.
std::string_view environment(const char* name);

bool is_terminal(std::FILE* stream);

/// Writes the bytes as they are. Throws Error.
void print(std::FILE* stream, std::string_view text);

struct Listing {
  Status least = Status::kCaveat;  ///< Better findings are only counted.
  bool in_full = false;            ///< If not, findings are listed only while they are few.
  std::filesystem::path port;      ///< Where conflicts are, if not in the input.
};

/// Prints the findings, their totals, the `outcome` of the run, and what to do next.
void print_results(std::FILE* stream, const Conversion& conversion, const Plan& plan,
                   const Listing& listing, std::string_view outcome);

}  // namespace opferry::cli
