#pragma once

// Only a build with -DLATE instantiates this.
template <class T>
long leading(const T& t) {
  return t.size(0);
}
