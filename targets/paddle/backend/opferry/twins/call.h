// One run of a static twin: the arguments that a saved model holds for it, and its results.
// _twins/call.py writes the text that is read here.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "opferry/tensor.h"

namespace opferry::detail {

/// Reads the numbers and the quoted strings of an attribute.
class TwinText {
 public:
  explicit TwinText(const std::string& text) : rest_(text.c_str()) {}

  /// The next character that is no space, or 0 at the end.
  char peek() {
    while (*rest_ == ' ') ++rest_;
    return *rest_;
  }

  OPFERRY_COLD char letter() {
    OPFERRY_CHECK(peek() != 0, kUnreadable);
    return *rest_++;
  }

  OPFERRY_COLD int64_t number() {
    char* end = nullptr;
    const int64_t value = std::strtoll(rest_, &end, 10);
    OPFERRY_CHECK(end != rest_, kUnreadable);
    rest_ = end;
    return value;
  }

  OPFERRY_COLD std::string quoted() {
    std::string text;
    for (letter(); *rest_ != '"'; text += *rest_++) {
      if (*rest_ == '\\') ++rest_;
      OPFERRY_CHECK(*rest_ != 0, kUnreadable);
    }
    ++rest_;
    return text;
  }

 private:
  static constexpr const char* kUnreadable = "Its attributes in the model cannot be read";

  const char* rest_;
};

/// Every extension compiles this, and few run it. So it is cold, and sparing with templates.
class TwinCall {
 public:
  TwinCall(const std::string& arguments, const std::vector<Tensor>& inputs)
      : text_(arguments), inputs_(inputs), digests_(inputs.size(), kNotWatched) {}

  bool has_arguments() { return text_.peek() != 0; }

  /// That of the next argument, or nothing if it is given by position.
  std::string keyword() {
    if (text_.peek() != 'k') return {};
    text_.letter();
    return text_.quoted();
  }

  /// The next argument. `make` has a function for each kind.
  template <typename Make>
  OPFERRY_COLD auto next(const Make& make) -> decltype(make.none()) {
    const char kind = text_.letter();
    if (kind == 's') return make.text(text_.quoted());
    if (kind == 'p') return make.device(text_.quoted());
    const int64_t number = text_.number();
    switch (kind) {
      case 'n':
        return make.none();
      case 't':
        return make.of(next_tensor(number));
      case 'b':
        return make.of(number != 0);
      case 'i':
        return make.of(number);
      case 'f':
        return make.of(from_bits(number));
      case 'd':
        return make.of(static_cast<DataType>(number));
      case 'B':
        return make.of(next_number<bool>(kBool));
      case 'I':
        return make.of(next_number<int64_t>(kLong));
      case 'F':
        return make.of(next_number<double>(kDouble));
      default:
        OPFERRY_CHECK(kind == 'l', "The model holds an argument of the unknown kind ", kind);
        return make.list(number, [&] { return next(make); });
    }
  }

  OPFERRY_COLD void add_result(const Tensor& tensor) {
    if (opferry::defined(tensor)) results_.push_back(tensor);
  }

  /// The results, and then the arguments that were written.
  OPFERRY_COLD std::vector<Tensor> finish() && {
    for (size_t index = 0; index < digests_.size(); ++index) {
      OPFERRY_CHECK(digests_[index] == kNotWatched || digests_[index] == digest(inputs_[index]),
                    "It wrote to its tensor ", index, ", which it did not do at export");
    }
    for (const Tensor& tensor : written_) add_result(tensor);
    written_.clear();
    return std::move(results_);
  }

 private:
  static constexpr int64_t kWritten = 1;
  static constexpr int64_t kWatched = 2;
  static constexpr int64_t kNotWatched = 0;

  static double from_bits(int64_t bits) {
    double value = 0;
    std::memcpy(&value, &bits, sizeof value);
    return value;
  }

  OPFERRY_COLD static int64_t digest(const Tensor& tensor) {
    const target::Storage memory = target::storage(tensor);
    const std::string_view bytes(memory.data + memory.offset, opferry::nbytes(tensor));
    return static_cast<int64_t>(std::hash<std::string_view>()(bytes) | 1U);
  }

  /// Other operators may still read an input, so the function writes to a copy.
  OPFERRY_COLD Tensor next_tensor(int64_t flags) {
    const size_t index = taken_++;
    const Tensor& input = inputs_.at(index);
    if ((flags & kWritten) != 0) {
      const Tensor copy = opferry::clone(input, MemoryFormat::Contiguous);
      written_.push_back(copy);
      return written_.back();
    }
    if ((flags & kWatched) != 0 && !target::device(input).is_cuda())
      digests_[index] = digest(input);
    return input;
  }

  /// A number that the graph has computed. Paddle's kernels bring it here, in `dtype`.
  template <typename T>
  OPFERRY_COLD T next_number(DataType dtype) {
    T value{};
    read_number(&value, sizeof value, dtype);
    return value;
  }

  OPFERRY_COLD OPFERRY_NOINLINE void read_number(void* value, size_t bytes, DataType dtype) {
    const Tensor& input = inputs_.at(taken_++);
    OPFERRY_CHECK(input.numel() == 1, "It needs a number, but got ", input.numel(), " of them");
    const Tensor host = input.cast(dtype).copy_to(phi::CPUPlace(), /*blocking=*/true);
    std::memcpy(value, host.data(), bytes);
  }

  TwinText text_;
  const std::vector<Tensor>& inputs_;
  size_t taken_ = 0;
  std::vector<int64_t> digests_;
  std::vector<Tensor> written_;
  std::vector<Tensor> results_;
};

}  // namespace opferry::detail
