// Exceptions, checks and warnings. A check's message is built only when the check fails.
#pragma once

#include <cstdio>
#include <exception>
#include <initializer_list>
#include <memory>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "opferry/macros.h"

namespace opferry {

/// Reaches Python as RuntimeError; each subclass as the Python exception of its name.
class Error : public std::exception {
 public:
  explicit Error(std::string message) : message_(std::move(message)) {}

  const char* what() const noexcept override { return message_.c_str(); }
  const char* what_without_backtrace() const noexcept { return message_.c_str(); }
  const std::string& msg() const { return message_; }

 private:
  std::string message_;
};

class IndexError : public Error {
  using Error::Error;
};
class ValueError : public Error {
  using Error::Error;
};
class TypeError : public Error {
  using Error::Error;
};
class NotImplementedError : public Error {
  using Error::Error;
};

namespace detail {

// PyTorch's headers make vectors and optionals printable, so messages may hold them.
template <typename T>
void print(std::ostream& out, const T& value) {
  out << value;
}
template <typename T>
void print(std::ostream& out, const std::vector<T>& values) {
  constexpr size_t kShown = 100;
  for (size_t i = 0; i < values.size() && i < kShown; ++i) out << (i == 0 ? "" : " ") << values[i];
  if (values.size() > kShown) out << " ...";
}
template <typename T>
void print(std::ostream& out, const std::optional<T>& value) {
  value ? out << *value : out << "std::nullopt";
}

}  // namespace detail

/// Streams the arguments into one string.
template <typename... Args>
std::string str(const Args&... args) {
  std::ostringstream out;
  (detail::print(out, args), ...);
  return out.str();
}

namespace detail {

/// A part of a message. Its type is erased, so that a file compiles one stream for all its checks.
struct MessagePart {
  const volatile void* value;
  void (*print)(std::ostream& out, const volatile void* value);
};

template <typename T>
void print_erased(std::ostream& out, const volatile void* value) {
  detail::print(out, *const_cast<const T*>(static_cast<const volatile T*>(value)));
}

template <typename T>
MessagePart message_part(const T& value) {
  return {static_cast<const volatile void*>(std::addressof(value)),
          print_erased<std::remove_cv_t<T>>};
}

/// Literals of every length share one type.
template <typename T>
using Decayed =
    std::conditional_t<std::is_array_v<T> || std::is_function_v<T>, std::decay_t<const T>, T>;

template <typename Exception>
[[noreturn]] OPFERRY_NOINLINE OPFERRY_COLD void throw_message(
    std::initializer_list<MessagePart> parts) {
  std::ostringstream out;
  for (const MessagePart& part : parts) part.print(out, part.value);
  throw Exception(out.str());
}

// Out of line, so that a check costs its caller only a branch.
template <typename Exception, typename... Args>
[[noreturn]] OPFERRY_NOINLINE OPFERRY_COLD void fail(const char* default_message,
                                                     const Args&... args) {
  if constexpr (sizeof...(Args) == 0) {
    detail::throw_message<Exception>({detail::message_part(default_message)});
  } else {
    detail::throw_message<Exception>({detail::message_part<Decayed<Args>>(args)...});
  }
}

/// `Thrower() & Message() << a << b` throws once the whole message has been streamed.
struct Message {
  std::ostringstream text;

  template <typename T>
  Message& operator<<(const T& value) {
    detail::print(text, value);
    return *this;
  }
};
struct Thrower {
  [[noreturn]] void operator&(const Message& message) const { throw Error(message.text.str()); }
};

inline void warn(const char* file, int line, const std::string& message) {
  std::fprintf(stderr, "%s:%d: Warning: %s\n", file, line, message.c_str());
}

}  // namespace detail
}  // namespace opferry

// A bare `if`, as PyTorch's checks are: code often omits the semicolon.
#define OPFERRY_DETAIL_CHECK(Exception, condition, text, ...)                                     \
  if (!OPFERRY_LIKELY(condition)) {                                                               \
    ::opferry::detail::fail<::opferry::Exception>("Expected " text " to be true, but got false.", \
                                                  ##__VA_ARGS__);                                 \
  }

#define OPFERRY_CHECK_WITH(Exception, condition, ...) \
  OPFERRY_DETAIL_CHECK(Exception, (condition), #condition, ##__VA_ARGS__)
#define OPFERRY_CHECK(condition, ...) \
  OPFERRY_DETAIL_CHECK(Error, (condition), #condition, ##__VA_ARGS__)
#define OPFERRY_CHECK_INDEX(condition, ...) \
  OPFERRY_DETAIL_CHECK(IndexError, (condition), #condition, ##__VA_ARGS__)
#define OPFERRY_CHECK_VALUE(condition, ...) \
  OPFERRY_DETAIL_CHECK(ValueError, (condition), #condition, ##__VA_ARGS__)
#define OPFERRY_CHECK_TYPE(condition, ...) \
  OPFERRY_DETAIL_CHECK(TypeError, (condition), #condition, ##__VA_ARGS__)
#define OPFERRY_CHECK_NOT_IMPLEMENTED(condition, ...) \
  OPFERRY_DETAIL_CHECK(NotImplementedError, (condition), #condition, ##__VA_ARGS__)

// These take a further message by `<<`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPFERRY_DETAIL_COMPARE(a, op, b)                                                          \
  while (!OPFERRY_LIKELY((a)op(b)))                                                               \
  ::opferry::detail::Thrower() & ::opferry::detail::Message()                                     \
                                     << "Check failed: " #a " " #op " " #b " (" << (a) << " vs. " \
                                     << (b) << "). "
// NOLINTEND(bugprone-macro-parentheses)
#define OPFERRY_CHECK_EQ(a, b) OPFERRY_DETAIL_COMPARE(a, ==, b)
#define OPFERRY_CHECK_NE(a, b) OPFERRY_DETAIL_COMPARE(a, !=, b)
#define OPFERRY_CHECK_LT(a, b) OPFERRY_DETAIL_COMPARE(a, <, b)
#define OPFERRY_CHECK_LE(a, b) OPFERRY_DETAIL_COMPARE(a, <=, b)
#define OPFERRY_CHECK_GT(a, b) OPFERRY_DETAIL_COMPARE(a, >, b)
#define OPFERRY_CHECK_GE(a, b) OPFERRY_DETAIL_COMPARE(a, >=, b)

#define OPFERRY_CHECK_ARG(condition, position, ...) \
  OPFERRY_CHECK(condition, "invalid argument ", position, ": ", __VA_ARGS__)

/// Throws std::runtime_error, as the stable ABI's check does.
#define OPFERRY_STD_CHECK(condition, ...)                                     \
  if (!OPFERRY_LIKELY(condition)) {                                           \
    ::opferry::detail::fail<::std::runtime_error>(                            \
        "Expected " #condition " to be true, but got false.", ##__VA_ARGS__); \
  }

#define OPFERRY_THROW(Exception, message) throw ::opferry::Exception(message)
#define OPFERRY_ERROR(...) ::opferry::detail::fail<::opferry::Error>("", ##__VA_ARGS__)
#define OPFERRY_INDEX_ERROR(...) ::opferry::detail::fail<::opferry::IndexError>("", ##__VA_ARGS__)

/// A check whose message also names the condition and its place. Active in release builds too.
#define OPFERRY_ASSERT(condition, ...)                                                    \
  if (!OPFERRY_LIKELY(condition)) {                                                       \
    OPFERRY_ERROR(#condition " failed at " __FILE__ ":" OPFERRY_STRINGIZE(__LINE__) ". ", \
                  ##__VA_ARGS__);                                                         \
  }

#ifdef NDEBUG
#define OPFERRY_DEBUG_ASSERT(...) \
  while (false) OPFERRY_ASSERT(__VA_ARGS__)
#else
#define OPFERRY_DEBUG_ASSERT(...) OPFERRY_ASSERT(__VA_ARGS__)
#endif

#define OPFERRY_WARN(...) ::opferry::detail::warn(__FILE__, __LINE__, ::opferry::str(__VA_ARGS__));
#define OPFERRY_WARN_ONCE(...)                                                            \
  {                                                                                       \
    [[maybe_unused]] static const bool opferry_warned =                                   \
        (::opferry::detail::warn(__FILE__, __LINE__, ::opferry::str(__VA_ARGS__)), true); \
  }
