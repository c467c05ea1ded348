// The tensors that stand for the caller's arrays during one call.
//
// Owning an array would take longer than the rest of a small call. But the caller keeps it alive
// meanwhile, so it is owned only if the call leaves something behind that refers to it. Otherwise
// its tensor serves again in the next call.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "opferry/module/python_object.h"
#include "opferry/target/tensor.h"

#pragma GCC visibility push(hidden)

namespace opferry::detail::python {

/// Python's lock is held whenever a method runs, and guards the spare slots.
class LentArrays {
 public:
  LentArrays() { slots_.swap(spare_slots()); }
  OPFERRY_DISABLE_COPY_AND_ASSIGN(LentArrays);
  ~LentArrays() {
    for (size_t i = 0; i < count_; ++i) slots_[i]->vacate();
    slots_.swap(spare_slots());
  }

  /// Returns a handle of the tensor that may be assigned to or moved from.
  std::optional<Tensor>& add(PyObject* array, const DLPackExchangeAPI& exchange) {
    DLTensor source;
    if (exchange.dltensor_from_py_object_no_sync(array, &source) != 0) throw Raised();
    Slot& slot = next_slot();
    if (slot.object == nullptr) slot.make_tensor();
    slot.object->stand_for(source);
    slot.exchange = &exchange;
    occupy(slot, array);
    return slot.handle;
  }

  /// For a tensor that owns the array already.
  const Tensor& add(PyObject* array, Tensor owner) {
    own_object(owner)->is_argument = true;
    Slot& slot = next_slot();
    slot = {std::move(owner)};
    occupy(slot, array);
    return slot.tensor;
  }

  /// Each is null if there is none.
  const Tensor* tensor_for(const PyObject* array) const {
    for (size_t i = 0; i < count_; ++i) {
      if (slots_[i]->array == array) return &slots_[i]->tensor;
    }
    return nullptr;
  }
  PyObject* array_for(const Tensor& tensor) const {
    for (size_t i = 0; i < count_; ++i) {
      if (slots_[i]->tensor.same_as(tensor)) return slots_[i]->array;
    }
    return nullptr;
  }
  PyObject* first_array() const { return count_ == 0 ? nullptr : slots_.front()->array; }

 private:
  struct Slot {
    Tensor tensor;
    PyObject* array = nullptr;
    // The rest is null for a tensor that owns its array.
    std::optional<Tensor> handle = {};
    TensorObject* object = nullptr;
    const DLPackExchangeAPI* exchange = nullptr;
    DLManagedTensorVersioned** owner = nullptr;  ///< What the deleter of its memory will release.

    OPFERRY_COLD void make_tensor() {
      const auto managed = std::make_shared<DLManagedTensorVersioned*>();
      const auto release = [managed] {
        if (*managed != nullptr && (*managed)->deleter != nullptr) (*managed)->deleter(*managed);
      };
      tensor = byte_tensor(detail::borrow(nullptr, 0, release), 0, {kDLCPU, 0});
      handle = tensor;
      object = own_object(tensor);
      object->is_argument = true;
      owner = managed.get();
    }

    void vacate() {
      if (object == nullptr) return give_up_tensor();
      if (!handle || !handle->same_as(tensor)) handle = tensor;
      if (has_escaped()) return give_up_tensor();
      Py_DECREF(array);
    }

    bool has_escaped() const {
      const SharedMemory& memory = object->memory();
      constexpr int kOwnReferences = 2;
      return tensor.use_count() != kOwnReferences || memory.use_count() != 1 ||
             memory->was_handed_out;
    }

    OPFERRY_NOINLINE void give_up_tensor() {
      if (object != nullptr && exchange->managed_tensor_from_py_object_no_sync(array, owner) != 0) {
        PyErr_WriteUnraisable(array);  // Kept for good, so that nothing dangles.
      } else {
        Py_DECREF(array);
      }
      *this = {};
    }
  };

  using Slots = std::vector<std::unique_ptr<Slot>>;

  static Slots& spare_slots() {
    static auto& slots = *new Slots;
    return slots;
  }

  Slot& next_slot() {
    if (count_ == slots_.size()) slots_.push_back(std::make_unique<Slot>());
    return *slots_[count_];
  }

  void occupy(Slot& slot, PyObject* array) {
    Py_INCREF(array);
    slot.array = array;
    ++count_;
  }

  Slots slots_;
  size_t count_ = 0;
};

}  // namespace opferry::detail::python

#pragma GCC visibility pop
