#pragma once

// Pipes and locks need file descriptors, and an exception must not leak one.

#include <unistd.h>

#include <string>
#include <utility>

namespace opferry {

/// An open file, closed with its owner.
class Descriptor {
 public:
  /// Takes what `open` returned, failure included.
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  explicit operator bool() const { return number_ >= 0; }
  int number() const { return number_; }
  /// A new file that takes no room on any disk. Throws Error.
  static Descriptor in_memory();
  /// The two ends of a socket. Throws Error.
  static std::pair<Descriptor, Descriptor> connected_pair();

  /// All that was written to a file in memory, which is then empty again. Throws Error.
  std::string take_contents() const;

  /// Leads to this very file, even after it is replaced or removed.
  std::string path() const { return "/proc/self/fd/" + std::to_string(number_); }

 private:
  int number_;
};

}  // namespace opferry
