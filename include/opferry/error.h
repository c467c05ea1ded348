#pragma once

// A fault in a user's code is a finding. Only what keeps the whole run from going on is thrown.

#include <stdexcept>

namespace opferry {

/// The tool cannot run. The message names the cause and is meant for the user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The work was given up because `Options::cancel` asked for it.
class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled") {}
};

}  // namespace opferry
