// The tensors that stand for the caller's arrays during one call.
//
// Owning an array would take longer than the rest of a small call. But the caller keeps it alive
// meanwhile, so it is owned only if the call leaves something behind that refers to it. Otherwise
// its tensor serves again in the next call.
#pragma once

#include <cstddef>
#include <memory>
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
    for (Slot& slot : *this) slot.vacate();
    slots_.swap(spare_slots());
  }

  /// The reference lasts until the next array is added.
  const Tensor& add(PyObject* array, const DLPackExchangeAPI& exchange) {
    DLTensor source;
    if (exchange.dltensor_from_py_object_no_sync(array, &source) != 0) throw Raised();
    Slot& slot = next_slot();
    if (slot.object == nullptr) slot.make_tensor();
    slot.object->stand_for(source);
    slot.exchange = &exchange;
    return occupy(slot, array);
  }

  /// For a tensor that owns the array already.
  const Tensor& add(PyObject* array, Tensor owner) {
    own_object(owner)->is_argument = true;
    Slot& slot = next_slot();
    slot = {std::move(owner)};
    return occupy(slot, array);
  }

  /// Each is null if there is none.
  const Tensor* tensor_for(const PyObject* array) {
    for (const Slot& slot : *this) {
      if (slot.array == array) return &slot.tensor;
    }
    return nullptr;
  }
  PyObject* array_for(const Tensor& tensor) {
    for (const Slot& slot : *this) {
      if (slot.tensor.same_as(tensor)) return slot.array;
    }
    return nullptr;
  }
  PyObject* first_array() const { return count_ == 0 ? nullptr : slots_.front().array; }

 private:
  struct Slot {
    Tensor tensor;
    PyObject* array = nullptr;
    // The rest is null for a tensor that owns its array.
    TensorObject* object = nullptr;
    const DLPackExchangeAPI* exchange = nullptr;
    DLManagedTensorVersioned** owner = nullptr;  ///< What the deleter of its memory will release.

    OPFERRY_COLD void make_tensor() {
      const auto managed = std::make_shared<DLManagedTensorVersioned*>();
      const auto release = [managed] {
        if (*managed != nullptr && (*managed)->deleter != nullptr) (*managed)->deleter(*managed);
      };
      tensor = byte_tensor(detail::borrow(nullptr, 0, release), 0, {kDLCPU, 0});
      object = own_object(tensor);
      object->is_argument = true;
      owner = managed.get();
    }

    void vacate() {
      if (object == nullptr || has_escaped()) return give_up_tensor();
      Py_DECREF(array);
    }

    bool has_escaped() const {
      const SharedMemory& memory = object->memory();
      return !tensor.unique() || memory.use_count() != 1 || memory->was_handed_out;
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

  static std::vector<Slot>& spare_slots() {
    static auto& slots = *new std::vector<Slot>;
    return slots;
  }

  Slot* begin() { return slots_.data(); }
  Slot* end() { return slots_.data() + count_; }

  Slot& next_slot() { return count_ < slots_.size() ? *end() : slots_.emplace_back(); }

  const Tensor& occupy(Slot& slot, PyObject* array) {
    Py_INCREF(array);
    slot.array = array;
    ++count_;
    return slot.tensor;
  }

  std::vector<Slot> slots_;
  size_t count_ = 0;
};

}  // namespace opferry::detail::python

#pragma GCC visibility pop
