#pragma once

// Changes that are made to the input itself must keep to what is the project's, and stay out of
// conflicts. These work on changes and findings, whatever the language.

#include "lib/discover/project.h"
#include "opferry/convert.h"

namespace opferry {

/// Takes back each change to a file that may not be edited, and says so.
void confine_to_project(const Project& project, Conversion& conversion);

/// Reports the conflicts that a sync or Git has left in a port, and edits no file that has one.
void report_conflicts(const Project& project, Conversion& conversion);

}  // namespace opferry
