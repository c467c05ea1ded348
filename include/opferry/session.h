#pragma once

// An editor analyses nearly the same text again and again.

#include <memory>

namespace opferry {

class Analysis;

/// Makes a series of analyses faster. It keeps the rules, and up to three processes that have
/// PyTorch's headers loaded. Threads may share it, and an Analysis may outlive it.
class Session {
 public:
  Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  /// Ends its processes.
  ~Session();

  /// Makes the next analysis check PyTorch's own headers, and `RuleOptions::data_dir`. Without
  /// this, they are checked every ten seconds. A change to any other file is always seen at once.
  void refresh();

 private:
  friend Analysis;
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace opferry
