#pragma once

// What an analysis needs that does not depend on the project, and what a Session keeps of it.

#include <chrono>
#include <memory>
#include <mutex>

#include "lib/base/keepers.h"
#include "lib/cache/cache.h"
#include "lib/rules/rule_table.h"
#include "lib/target/runtime_files.h"
#include "opferry/convert.h"
#include "opferry/session.h"

namespace opferry {

/// A target, with its runtime and the rules in force.
struct LoadedTarget {
  LoadedTarget(const RuleOptions& options, const Cache& cache);

  Target target;
  RuntimeFiles runtime;
  RuleTable rules;
};

struct Equipment {
  /// Throws Error.
  explicit Equipment(const Options& options);

  Cache cache;
  std::shared_ptr<const LoadedTarget> loaded;  ///< An analysis keeps this, and not the cache.
};

class Session::State {
 public:
  /// That of the last call, unless it is for other options or has grown old. Throws Error.
  std::shared_ptr<const Equipment> equipment_for(const Options& options);
  void drop_equipment();

  Keepers& keepers() { return keepers_; }

 private:
  std::mutex mutex_;
  std::shared_ptr<const Equipment> equipment_;
  std::string source_;  ///< The options and the rule files that it was made from.
  std::chrono::steady_clock::time_point expiry_;
  Keepers keepers_;
};

}  // namespace opferry
