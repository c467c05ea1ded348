// One run of a static twin: the arguments that a saved model holds for it, and its results.
// _twins/call.py writes the text that is read here.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <iomanip>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "opferry/tensor.h"

namespace opferry::detail {

class TwinCall {
 public:
  TwinCall(const std::string& arguments, const std::vector<Tensor>& inputs)
      : text_(arguments), inputs_(inputs) {
    text_.imbue(std::locale::classic());
  }

  bool has_arguments() { return !(text_ >> std::ws).eof(); }

  /// That of the next argument, or nothing if it is given by position.
  std::string keyword() {
    if ((text_ >> std::ws).peek() != 'k') return {};
    text_.ignore();
    return quoted();
  }

  /// The next argument. `make` turns each of the types below into a Value.
  template <typename Value, typename Make>
  Value next(const Make& make) {
    const auto kind = read<char>();
    if (kind == 's') return make(quoted());
    if (kind == 'p') return make(Device(quoted()));
    const auto number = read<int64_t>();
    switch (kind) {
      case 'n':
        return make(std::nullopt);
      case 't':
        return make(next_tensor(number));
      case 'b':
        return make(number != 0);
      case 'i':
        return make(number);
      case 'f':
        return make(from_bits(number));
      case 'd':
        return make(static_cast<DataType>(number));
      case 'B':
        return make(opferry::item(next_tensor(0)).toBool());
      case 'I':
        return make(opferry::item(next_tensor(0)).toLong());
      case 'F':
        return make(opferry::item(next_tensor(0)).toDouble());
      default:
        break;
    }
    OPFERRY_CHECK(kind == 'l', "The model holds an argument of the unknown kind ", kind);
    std::vector<Value> items(number);
    for (Value& item : items) item = next<Value>(make);
    return make(items);
  }

  void add_result(const Tensor& tensor) {
    if (opferry::defined(tensor)) results_.push_back(tensor);
  }

  /// The results, and then the arguments that were written.
  std::vector<Tensor> finish() && {
    for (const auto& [index, before] : digests_) {
      OPFERRY_CHECK(digest(inputs_[index]) == before, "It wrote to its tensor ", index,
                    ", which it did not do at export");
    }
    for (Tensor& tensor : written_) results_.push_back(std::move(tensor));
    return std::move(results_);
  }

 private:
  static constexpr int64_t kWritten = 1;
  static constexpr int64_t kWatched = 2;

  template <typename T>
  T read() {
    T value{};
    OPFERRY_CHECK(!(text_ >> value).fail(), "Its arguments in the model cannot be read");
    return value;
  }

  std::string quoted() {
    std::string text;
    text_ >> std::quoted(text);
    return text;
  }

  static double from_bits(int64_t bits) {
    double value = 0;
    std::memcpy(&value, &bits, sizeof value);
    return value;
  }

  static size_t digest(const Tensor& tensor) {
    const target::Storage memory = target::storage(tensor);
    return std::hash<std::string_view>()({memory.data + memory.offset, opferry::nbytes(tensor)});
  }

  /// Other operators may still read an input, so the function writes to a copy.
  Tensor next_tensor(int64_t flags) {
    const size_t index = taken_++;
    const Tensor& input = inputs_.at(index);
    if ((flags & kWritten) != 0) return written_.emplace_back(opferry::clone(input));
    if ((flags & kWatched) != 0 && !opferry::device(input).is_cuda())
      digests_.emplace_back(index, digest(input));
    return opferry::alias(input);
  }

  std::istringstream text_;
  const std::vector<Tensor>& inputs_;
  size_t taken_ = 0;
  std::vector<std::pair<size_t, size_t>> digests_;
  std::vector<Tensor> written_;
  std::vector<Tensor> results_;
};

}  // namespace opferry::detail
