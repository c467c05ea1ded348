#pragma once

// A keeper is a worker that does the first part of a task once, and then forks itself for each
// request. It has one thread, so that is safe. It may save time, and must change nothing else.

#include <chrono>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "lib/base/descriptor.h"
#include "lib/base/isolation.h"

namespace opferry {

/// A few keepers, which end with this object or its process. Threads may share an instance.
class Keepers {
 public:
  /// How a keeper starts. One serves all requests that agree on the task, key, limit and files.
  struct Recipe {
    const Task& task;
    std::string key;                     ///< Stands for the setup.
    std::function<std::string()> setup;  ///< What the task is run on.
    std::chrono::seconds limit;          ///< For each fork.
    std::span<const int> files;
  };

  Keepers();
  ~Keepers();

  /// As run_isolated, in a fork. Returns nothing if no keeper is free, or if it or its fork has
  /// crashed. A plain worker must then do the work.
  std::optional<Isolated> run(const Recipe& recipe, std::string_view request,
                              const std::stop_token& cancel);

 private:
  class Keeper;
  struct Place;

  Place* occupy(std::string key);
  void vacate(Place& place);

  std::mutex mutex_;
  std::list<Place> places_;
};

/// What a fork has from its keeper.
struct Fork {
  std::string request;
  Descriptor keeper;

  /// Tells the keeper what it could prepare for later forks. Call it at most once.
  void teach(std::string_view lesson) const;
};

/// Makes this worker a keeper, and returns only in its forks. The keeper ends when a request comes
/// and `is_fit` is false. It calls `learn` once the fork that taught the lesson has succeeded.
Fork fork_for_each_request(const std::function<bool()>& is_fit,
                           const std::function<void(std::string_view lesson)>& learn);

}  // namespace opferry
