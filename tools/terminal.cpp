#include "tools/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "opferry/error.h"
#include "opferry/report.h"

namespace opferry::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kFewFindings = 20;

bool wants_colour(std::FILE* stream) {
  return is_terminal(stream) && environment("NO_COLOR").empty();
}

/// With paths that work from the current folder, so that editors can follow them.
Conversion seen_from_here(const Conversion& conversion, const fs::path& port) {
  const fs::path here = fs::current_path();
  Conversion seen = {.findings = conversion.findings,
                     .notes = conversion.notes,
                     .suppressed = conversion.suppressed};
  std::map<std::pair<std::string, bool>, std::string> known;
  for (Finding& finding : seen.findings) {
    const bool is_in_port = !port.empty() && finding.code == "merge-conflict";
    std::string& shown = known[{finding.file, is_in_port}];
    if (shown.empty()) {
      const fs::path path = (is_in_port ? port : conversion.root) / finding.file;
      const fs::path relative = path.lexically_relative(here);
      shown = *relative.begin() == ".." ? path : relative;
    }
    finding.file = shown;
  }
  return seen;
}

std::vector<std::size_t> findings_from(Status least, const Conversion& conversion) {
  std::vector<std::size_t> indexes;
  for (std::size_t index = 0; index < conversion.findings.size(); ++index) {
    if (conversion.findings[index].status >= least) indexes.push_back(index);
  }
  return indexes;
}

/// Nothing if they are many. A caveat that repeats is left to the plan, which says it once.
std::vector<std::size_t> short_list(std::vector<std::size_t> indexes, const Conversion& conversion,
                                    const Plan& plan) {
  std::vector<bool> repeats(conversion.findings.size());
  for (const Cause& cause : plan.causes) {
    if (cause.in_library.size() + cause.beside.size() == 1) continue;
    for (const std::size_t index : cause.in_library) repeats[index] = true;
    for (const std::size_t index : cause.beside) repeats[index] = true;
  }
  std::erase_if(indexes, [&](std::size_t index) {
    return repeats[index] && conversion.findings[index].status == Status::kCaveat;
  });
  return indexes.size() <= kFewFindings ? indexes : std::vector<std::size_t>();
}

}  // namespace

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_terminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0 && environment("TERM") != "dumb";
}

void print(std::FILE* stream, std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0) {
    throw Error("cannot write the output");
  }
}

void print_results(std::FILE* stream, const Conversion& conversion, const Plan& plan,
                   const Listing& listing, std::string_view outcome) {
  const bool colour = wants_colour(stream);
  const Conversion seen = seen_from_here(conversion, listing.port);
  const std::vector<std::size_t> all = findings_from(listing.least, seen);
  const std::vector<std::size_t> listed = listing.in_full ? all : short_list(all, seen, plan);
  std::string text;
  for (const std::size_t index : listed) text += format_finding(seen.findings[index], colour);
  text += listing.in_full ? format_summary(seen) : format_totals(seen);
  text += outcome;
  text += format_plan(seen, plan, listing.in_full, colour);
  if (listed.size() < all.size())
    text += "\n--all lists every finding. --html FILE writes a page to plan from.\n";
  print(stream, text);
}

}  // namespace opferry::cli
