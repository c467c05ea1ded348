#include "lib/parse/preambles.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "opferry/convert.h"

namespace opferry {
namespace {

constexpr std::size_t kMaxSightings = 32;
/// Each one that does not fit costs a start of Clang.
constexpr std::size_t kMaxOffers = 3;

/// The command without the unit and its macros.
std::vector<std::string> search_flags(std::vector<std::string> command) {
  command.pop_back();
  std::erase_if(command, [](llvm::StringRef flag) {
    return flag.starts_with("-D") || flag.starts_with("-U");
  });
  return command;
}

std::vector<std::string_view> written_headers(const Opening& opening) {
  std::vector<std::string_view> headers;
  for (const Opening::Step& step : opening.steps) {
    if (!step.header.empty() && !step.is_flag) headers.emplace_back(step.header);
  }
  return headers;
}

std::set<std::string_view> headers_named_by(const Project& project, FileId unit) {
  std::set<std::string_view> headers;
  for (const FileId id : project.reachable_from(unit)) {
    if (project[id].is_library) continue;
    for (const Include& include : project[id].directives.includes) headers.insert(include.header);
  }
  return headers;
}

/// Whether the files in memory are those that the preamble found, and none that it sought in vain.
bool has_same_mounts(const PreambleFacts& facts, const Invocation& invocation) {
  const auto is_unchanged = [&](const auto& entry) {
    const auto file = invocation.mounted.find(entry.first);
    return file != invocation.mounted.end() && llvm::xxh3_64bits(file->second) == entry.second;
  };
  const auto was_sought = [&](llvm::StringRef path) {
    for (; path.contains('/'); path = path.rsplit('/').first) {
      if (facts.read.by_path.contains(path.str())) return true;
    }
    return false;
  };
  return llvm::all_of(facts.mounted, is_unchanged) &&
         llvm::none_of(llvm::make_first_range(invocation.mounted), was_sought);
}

/// A library's header becomes the project's once it is an input, or names PyTorch.
bool holds_own_file(const PreambleFacts& facts, const Project& project) {
  return llvm::any_of(project.by_real_path(), [&](const auto& entry) {
    return !project[entry.second].is_library &&
           facts.vocabulary.find(entry.first.native()) != nullptr;
  });
}

}  // namespace

Preambles::Offers Preambles::offer(FileId unit, const Invocation& invocation,
                                   PrecompiledHeader& shared) {
  Offers offers = {
      .list = Cache::name("openings", shared.identity(), search_flags(invocation.command))};
  Sightings sightings = read(offers.list);
  llvm::stable_sort(sightings, [](const Sighting& a, const Sighting& b) {
    return a.opening.bytes > b.opening.bytes;
  });
  const std::set<std::string_view> named = headers_named_by(project_, unit);
  for (const Sighting& sighting : sightings) {
    if (offers.files.size() == kMaxOffers) break;
    if (sighting.is_broken ||
        (!sighting.is_shared && sighting.first_unit != project_[unit].location) ||
        !llvm::all_of(written_headers(sighting.opening),
                      [&](auto name) { return named.contains(name); })) {
      continue;
    }
    PrecompiledHeader& header = header_for(offers.list, sighting.opening, invocation, shared);
    if (!header.file()) {
      update(offers.list, [&](Sightings& all) {
        for (Sighting& each : all) each.is_broken |= each.opening.steps == sighting.opening.steps;
      });
      continue;
    }
    auto facts = archive::unpack<PreambleFacts>(header.notes());
    if (!has_same_mounts(facts, invocation) || holds_own_file(facts, project_)) continue;
    offers.preambles.push_back({sighting.opening, std::move(facts.vocabulary)});
    offers.files.push_back(header.file().number());
    offers.read.by_path.merge(facts.read.by_path);
  }
  return offers;
}

void Preambles::note(FileId unit, const Offers& offers, Opening opening) {
  // Openings that differ only in their macros most often do so in some that no library reads.
  const auto is_like_it = [&](const Sighting& sighting) {
    const auto is_offered = [&](const Preamble& each) {
      return each.opening.steps == sighting.opening.steps;
    };
    return sighting.opening.steps == opening.steps ||
           (!sighting.is_broken && llvm::none_of(offers.preambles, is_offered) &&
            written_headers(sighting.opening) == written_headers(opening));
  };
  update(offers.list, [&](Sightings& all) {
    if (const auto known = llvm::find_if(all, is_like_it); known != all.end()) {
      known->is_shared |= known->first_unit != project_[unit].location;
      std::rotate(all.begin(), known, known + 1);
      return;
    }
    all.insert(all.begin(), {std::move(opening), project_[unit].location});
    if (all.size() > kMaxSightings) all.pop_back();
  });
}

Preambles::Sightings Preambles::read(const std::string& list) const {
  return cache_.find<Sightings>(list).value_or(Sightings());
}

void Preambles::update(const std::string& list, const std::function<void(Sightings&)>& change) {
  const std::scoped_lock lock(mutex_);
  Sightings all = read(list);
  change(all);
  cache_.store(list, all, {});
}

PrecompiledHeader& Preambles::header_for(const std::string& list, const Opening& opening,
                                         const Invocation& invocation, PrecompiledHeader& shared) {
  const Options& options = project_.options();
  // Packed now, since the bytes that are mounted may not outlive this unit's parse.
  const auto make = [&options, base = shared.file().number(),
                     request = archive::pack(Invocation{invocation.command, invocation.mounted},
                                             opening)](const fs::path& output) {
    return run_isolated(kPrecompilePreamble, request + archive::pack(output), options.time_limit,
                        options.cancel, std::array{base});
  };
  const std::string name = Cache::name("preamble", list, shared.checksum(), opening.steps);
  const std::scoped_lock lock(mutex_);
  return headers_.try_emplace(name, cache_, name, make, options.cancel).first->second;
}

}  // namespace opferry
