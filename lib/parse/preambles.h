#pragma once

// Making a preamble costs more than one parse without it, so one is made only for an opening that
// comes again. This only chooses what to offer a parse, which itself finds out whether it fits.

#include <map>
#include <mutex>

#include "lib/discover/project.h"
#include "lib/parse/precompile.h"
#include "lib/parse/precompiled_header.h"

namespace opferry {

/// The openings that have been seen, and their preambles. Threads may share an instance.
class Preambles {
 public:
  struct Offers {
    std::string list;                 ///< The cache's entry for the openings under these flags.
    std::vector<Preamble> preambles;  ///< The best first.
    std::vector<int> files;           ///< Theirs, open.
    FileStamps read;                  ///< All that they rest on.
  };

  Preambles(const Project& project, const Cache& cache) : project_(project), cache_(cache) {}

  Offers offer(FileId unit, const Invocation& invocation, PrecompiledHeader& shared);
  /// Notes that `unit` has an opening which `offers` did not cover.
  void note(FileId unit, const Offers& offers, Opening opening);

 private:
  struct Sighting {
    Opening opening;
    std::string first_unit;
    bool is_shared = false;  ///< Whether another unit has it too.
    bool is_broken = false;  ///< Whether it could not be precompiled.
  };
  using Sightings = std::vector<Sighting>;  ///< The latest first.

  Sightings read(const std::string& list) const;
  void update(const std::string& list, const std::function<void(Sightings&)>& change);
  PrecompiledHeader& header_for(const std::string& list, const Opening& opening,
                                const Invocation& invocation, PrecompiledHeader& shared);

  const Project& project_;
  const Cache& cache_;
  std::mutex mutex_;
  std::map<std::string, PrecompiledHeader> headers_;  ///< By name.
};

}  // namespace opferry
