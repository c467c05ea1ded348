// A tensor that stands for the caller's array during one call.
//
// Owning the array would take longer than the rest of a small call. But the caller keeps it alive
// meanwhile, so it is owned only if the call leaves something behind that refers to it. Otherwise
// the tensor serves again.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "opferry/module/python_object.h"
#include "opferry/target/tensor.h"

#pragma GCC visibility push(hidden)

namespace opferry::detail::python {

class LentArray {
 public:
  /// Python's lock is held, here and in the destructor.
  LentArray(const DLPackExchangeAPI& exchange, Object array)
      : exchange_(&exchange), array_(std::move(array)) {
    DLTensor source;
    if (exchange.dltensor_from_py_object_no_sync(array_.get(), &source) != 0) throw Raised();
    if (spares().empty()) spares().push_back(make_spare());
    Spare& spare = spares().back();
    own_object(spare.tensor)->stand_for(source);
    tensor_ = std::move(spare.tensor);
    owner_ = spare.owner;
    spares().pop_back();
  }
  /// For a tensor that owns the array already.
  LentArray(Tensor tensor, Object array) : array_(std::move(array)), tensor_(std::move(tensor)) {
    own_object(tensor_)->is_argument = true;
  }
  LentArray(LentArray&&) = default;
  LentArray& operator=(LentArray&&) = delete;

  ~LentArray() {
    if (exchange_ == nullptr || !array_) return;
    if (is_unused()) {
      spares().push_back({std::move(tensor_), owner_});
    } else if (exchange_->managed_tensor_from_py_object_no_sync(array_.get(), owner_) != 0) {
      PyErr_WriteUnraisable(array_.release());  // Kept for good, so that nothing dangles.
    }
  }

  const Object& array() const { return array_; }
  const Tensor& tensor() const { return tensor_; }

 private:
  /// The memory's deleter, which `owner` is part of.
  struct Release {
    std::shared_ptr<DLManagedTensorVersioned*> owner =
        std::make_shared<DLManagedTensorVersioned*>();

    void operator()() const {
      if (*owner != nullptr && (*owner)->deleter != nullptr) (*owner)->deleter(*owner);
    }
  };

  struct Spare {
    Tensor tensor;
    DLManagedTensorVersioned** owner;
  };

  static std::vector<Spare>& spares() {
    static auto& list = *new std::vector<Spare>;
    return list;
  }

  OPFERRY_COLD static Spare make_spare() {
    const Release release;
    Tensor tensor = byte_tensor(detail::borrow(nullptr, 0, release), 0, {kDLCPU, 0});
    own_object(tensor)->is_argument = true;
    return {std::move(tensor), release.owner.get()};
  }

  bool is_unused() const {
    const SharedMemory& memory = own_object(tensor_)->memory();
    return tensor_.unique() && memory.use_count() == 1 && !memory->was_handed_out;
  }

  const DLPackExchangeAPI* exchange_ = nullptr;
  Object array_;
  Tensor tensor_;
  DLManagedTensorVersioned** owner_ = nullptr;
};

}  // namespace opferry::detail::python

#pragma GCC visibility pop
