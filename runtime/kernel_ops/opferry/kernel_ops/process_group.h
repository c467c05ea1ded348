// The all-gather and all-reduce of c10d, on rings. Classes keep PyTorch's member names.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "opferry/kernel_ops/ring.h"

#ifdef OPFERRY_WITH_KERNELS
#include "opferry/cuda/event.h"
#endif

namespace opferry {

struct ReduceOp {
  enum RedOpType : uint8_t { SUM, AVG, PRODUCT, MIN, MAX };  // In the order of Reduction.

  ReduceOp(RedOpType kind = SUM) : op_(kind) {}
  operator RedOpType() const { return op_; }

  RedOpType op_;
};

struct AllreduceOptions {
  ReduceOp reduceOp;
};

/// A collective is queued on the current stream, so only another stream has to wait for it.
class Work {
 public:
#ifdef OPFERRY_WITH_KERNELS
  explicit Work(Device device) : stream_(opferry::current_stream(device.index())) {
    done_.record(stream_);
  }
  bool wait() const {
    const Stream waiting = opferry::current_stream(stream_.device_index());
    if (waiting != stream_) done_.block(waiting);
    return true;
  }

 private:
  Stream stream_;
  Event done_;
#else
  explicit Work(Device) {}
  bool wait() const { return true; }
#endif
};

class ProcessGroup {
 public:
  explicit ProcessGroup(int64_t ring) : place_(opferry::ring_place(ring)) {}

  int getRank() const { return place_.rank; }
  int getSize() const { return place_.ranks; }
  const kernels::RingPlace& place() const { return place_; }

  std::shared_ptr<Work> allreduce(const std::vector<Tensor>& tensors,
                                  const AllreduceOptions& options = {}) const {
    OPFERRY_CHECK_VALUE(tensors.size() == 1, "allreduce() expects one tensor");
    opferry::all_reduce_(tensors[0], static_cast<Reduction>(options.reduceOp.op_), place_);
    return std::make_shared<Work>(opferry::device(tensors[0]));
  }

  std::shared_ptr<Work> _allgather_base(const Tensor& out, const Tensor& input) const {
    require_room(out, input, getSize());
    opferry::copy_(out, opferry::view_as(opferry::all_gather(input, place_), out));
    return std::make_shared<Work>(opferry::device(input));
  }

  std::shared_ptr<Work> allgather(const std::vector<std::vector<Tensor>>& outs,
                                  const std::vector<Tensor>& inputs) const {
    OPFERRY_CHECK_VALUE(
        inputs.size() == 1 && outs.size() == 1 && static_cast<int>(outs[0].size()) == getSize(),
        "allgather() expects one input, and one list of ", getSize(), " outputs");
    for (const Tensor& out : outs[0]) require_room(out, inputs[0], 1);
    const Tensor parts = opferry::all_gather(opferry::unsqueeze(inputs[0], 0), place_);
    for (int rank = 0; rank < getSize(); ++rank)
      opferry::copy_(outs[0][rank],
                     opferry::view_as(opferry::select(parts, 0, rank), outs[0][rank]));
    return std::make_shared<Work>(opferry::device(inputs[0]));
  }

 private:
  static void require_room(const Tensor& out, const Tensor& input, int parts) {
    detail::require_same_device(out, input);
    OPFERRY_CHECK_TYPE(opferry::dtype(out) == opferry::dtype(input),
                       "An all-gather's output must have the dtype of its input");
    OPFERRY_CHECK_VALUE(opferry::numel(out) == parts * opferry::numel(input),
                        "An all-gather's output must have ", parts * opferry::numel(input),
                        " elements, not ", opferry::numel(out));
  }

  kernels::RingPlace place_;
};

/// A group's name is its ring id, after what the framework puts in front of it.
inline std::shared_ptr<ProcessGroup> resolve_process_group(const std::string& name) {
  const std::string_view prefix = target::kGroupNamePrefix;
  const std::string id = name.substr(name.rfind(prefix, 0) == 0 ? prefix.size() : 0);
  OPFERRY_CHECK(!name.empty() && id.size() < 19 && id.find_first_not_of("0123456789") == id.npos,
                "There is no process group named \"", name, "\"");
  return std::make_shared<ProcessGroup>(std::stoll("0" + id));
}

inline Tensor& all_reduce_(const Tensor& self, const std::string& reduction,
                           const std::string& group) {
  return opferry::all_reduce_(self, opferry::reduction_named(reduction),
                              opferry::resolve_process_group(group)->place());
}

inline Tensor all_reduce(const Tensor& self, const std::string& reduction,
                         const std::string& group) {
  return opferry::all_reduce_(opferry::clone(self, MemoryFormat::Contiguous), reduction, group);
}

inline Tensor all_gather_into_tensor(const Tensor& self, int64_t group_size,
                                     const std::string& group) {
  const kernels::RingPlace place = opferry::resolve_process_group(group)->place();
  OPFERRY_CHECK_VALUE(group_size == place.ranks, "The group has ", place.ranks, " ranks, not ",
                      group_size);
  return opferry::all_gather(self, place);
}

/// The stream that a collective was called on sees its result with no wait.
inline Tensor wait_tensor(const Tensor& self) { return self; }

}  // namespace opferry
