#pragma once

#include <cstdio>
#include <string_view>

#include "opferry/convert.h"

namespace opferry::cli {

/// The variable's value, or nothing if it is unset.
std::string_view environment(const char* name);

bool wants_colour(std::FILE* stream);

/// Writes the bytes as they are. Throws Error.
void print(std::FILE* stream, std::string_view text);

/// A one-line bar on standard error, drawn only on a terminal and erased at the end.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(const Progress& progress) const;

 private:
  bool enabled_;
};

}  // namespace opferry::cli
