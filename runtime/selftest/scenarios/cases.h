// Named cases, each of which gives its outcome as text. ../worker.py loads and runs them.
#pragma once

#include <cuda_runtime_api.h>
#include <cxxabi.h>

#include <cstdlib>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <typeinfo>

namespace cases {

using Case = std::string (*)();

inline std::map<std::string, Case>& registry() {
  static std::map<std::string, Case> by_name;
  return by_name;
}

// The kind of an exception as Python tells them apart.
inline std::string kind_of(const std::exception& error) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(typeid(error).name(), nullptr, nullptr, nullptr), std::free);
  for (const char* kind : {"IndexError", "ValueError", "TypeError", "NotImplementedError"}) {
    if (std::string(name.get()).find(kind) != std::string::npos) return kind;
  }
  return "RuntimeError";
}

template <typename Action>
bool throws(const Action& action) {
  try {
    action();
  } catch (const std::exception&) {
    return true;
  }
  return false;
}

inline void require(bool holds, const char* condition) {
  if (!holds) throw std::logic_error(std::string("this does not hold: ") + condition);
}

inline std::string outcome_of(Case run) {
  std::string outcome;
  try {
    outcome = run();
  } catch (const std::exception& error) {
    outcome = "raised " + kind_of(error) + "\n" + error.what();
  }
  cudaDeviceSynchronize();
  cudaGetLastError();
  return outcome;
}

}  // namespace cases

// Only the second run counts: loading a kernel waits for the device, and would hide a missing wait.
extern "C" [[gnu::used, gnu::visibility("default")]] inline const char* run_case(const char* name) {
  static std::string outcome;
  cases::outcome_of(cases::registry().at(name));
  outcome = cases::outcome_of(cases::registry().at(name));
  return outcome.c_str();
}

#define CASE(name)                                                                          \
  static std::string case_##name();                                                         \
  static const bool enrolled_##name = cases::registry().emplace(#name, case_##name).second; \
  static std::string case_##name()

// What a scenario must show under every framework.
#define REQUIRE(...) cases::require(__VA_ARGS__, #__VA_ARGS__)
