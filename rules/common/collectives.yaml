# c10d's all-gather and all-reduce. A process group becomes a ring of the kernel library.
version: 1
rules:
  - id: collectives.group
    type: c10d::ProcessGroup
    to: opferry::ProcessGroup
    include: opferry/process_group.h
    caveat: >-
      Python passes a ring id, or on Paddle its own group. The collectives run on NCCL, on the
      current stream, and throw for a tensor on the CPU. They have a communicator of their own, and
      may hang while one of the framework's is at work.
    examples: &members
      - compile: |
          #include <torch/csrc/distributed/c10d/ProcessGroup.hpp>
          int reduce_and_gather(const c10::intrusive_ptr<c10d::ProcessGroup>& group, at::Tensor part) {
            std::vector<at::Tensor> parts = {part};
            c10d::AllreduceOptions options;
            options.reduceOp = c10d::ReduceOp::MAX;
            const c10::intrusive_ptr<c10d::Work> work = group->allreduce(parts, options);
            work->wait();
            const c10d::ReduceOp kinds[] = {c10d::ReduceOp::SUM, c10d::ReduceOp::AVG,
                                            c10d::ReduceOp::PRODUCT, c10d::ReduceOp::MIN};
            const c10d::ReduceOp::RedOpType kind = kinds[0];
            at::Tensor whole = part.new_empty({group->getSize(), part.numel()});
            (*group)._allgather_base(whole, part)->wait();
            std::vector<std::vector<at::Tensor>> rows = {whole.unbind()};
            group.get()->allgather(rows, parts)->wait();
            return group ? group->getRank() : kind;
          }

  - id: collectives.pointer
    type: [at::intrusive_ptr<c10d::ProcessGroup>, at::intrusive_ptr<c10d::Work>]
    to: std::shared_ptr
    include: <memory>
    examples: *members

  # These serve other intrusive pointers too, on a target that has them.
  - id: collectives.pointer.members
    operator: [at::intrusive_ptr::operator->, at::intrusive_ptr::operator*]
    method: at::intrusive_ptr::get
    conversion: at::intrusive_ptr
    keep: true
    examples: *members

  - id: collectives.types
    type: [c10d::Work, c10d::AllreduceOptions, c10d::ReduceOp]
    to: opferry::$name
    include: opferry/process_group.h
    examples: *members

  - id: collectives.members
    method:
      - c10d::ProcessGroup::getRank
      - c10d::ProcessGroup::getSize
      - c10d::ProcessGroup::allreduce
    field: c10d::AllreduceOptions::reduceOp
    constructor: [c10d::ReduceOp, c10d::AllreduceOptions]
    conversion: c10d::ReduceOp
    keep: true
    examples: *members

  - id: collectives.gather
    method: [c10d::ProcessGroup::allgather, c10d::ProcessGroup::_allgather_base]
    params: [output, input, options]
    when: {options: omitted}
    keep: true
    examples: *members

  - id: collectives.wait
    method: c10d::Work::wait
    params: [timeout]
    when: {timeout: omitted}
    keep: true
    examples: *members

  - id: collectives.reductions
    type: c10d::ReduceOp::RedOpType
    constant:
      - c10d::ReduceOp::SUM
      - c10d::ReduceOp::AVG
      - c10d::ReduceOp::PRODUCT
      - c10d::ReduceOp::MIN
      - c10d::ReduceOp::MAX
    to: opferry::ReduceOp::$name
    include: opferry/process_group.h
    examples: *members

  - id: collectives.by_name
    function:
      - c10d::resolve_process_group
      - c10d::all_reduce
      - c10d::all_reduce_
      - c10d::all_gather_into_tensor
    to: opferry::$name($args)
    include: opferry/process_group.h
    caveat: >-
      A group's name is its ring id, or on Paddle that of its own group. The collectives run on
      NCCL, on the current stream, and throw for a tensor on the CPU. They have a communicator of
      their own, and may hang while one of the framework's is at work.
    examples: &functional
      - compile: |
          #include <torch/csrc/distributed/c10d/Functional.hpp>
          #include <torch/csrc/distributed/c10d/GroupRegistry.hpp>
          at::Tensor reduce_and_gather(at::Tensor part, const std::string& name) {
            c10d::all_reduce_(part, "max", name);
            const int size = c10d::resolve_process_group(name)->getSize();
            return c10d::wait_tensor(
                c10d::all_gather_into_tensor(c10d::all_reduce(part, "sum", name), size, name));
          }

  - id: collectives.wait_tensor
    function: c10d::wait_tensor
    to: opferry::wait_tensor($args)
    include: opferry/process_group.h
    caveat: It waits for nothing, so use the result on the stream that the collective was called on.
    examples: *functional
