#pragma once

// Each file of a port's runtime says in its first line where it comes from. The line holds a
// checksum of the rest, so an edited copy can be told from an old one even with no record.

#include <string>
#include <string_view>

namespace opferry {

/// `text` with the notice, in the form that a file of this name allows.
std::string with_notice(std::string_view name, std::string text);

/// Whether `text` is a file of the runtime as some release of opferry wrote it.
bool is_unedited_runtime(std::string_view text);

/// Whether the two were copied from the same version of a file, whatever was edited since.
bool share_notice(std::string_view a, std::string_view b);

/// `text` with the checksum of `model`, so that it takes no part in a merge.
std::string with_checksum_of(std::string_view model, std::string text);

}  // namespace opferry
