# Parts of PyTorch that are not converted, with what to do about each.
version: 1
rules:
  - id: unsupported.registration
    api:
      - TORCH_LIBRARY*
      - TORCH_FN
      - TORCH_SELECTIVE_*
      - STABLE_TORCH_LIBRARY*
      - TORCH_BOX
      - StableIValue
      - torch::stable::detail::*
      - from # the old names of the boxing calls in that namespace
      - to
      - torch::Library*
      - torch::RegisterOperators*
      - torch::jit::RegisterOperators*
      - torch::CppFunction*
      - torch::class_*
      - torch::make_custom_class
      - torch::init
      - torch::arg
      - torch::arg::*
      - torch::CustomClassHolder*
      - at::DispatchKey*
    unsupported: this way of registering an operator or a class is not converted for this target
    hint: Export it in a PYBIND11_MODULE, and use it through that module in place of torch.ops.
    examples:
      - sizeof(torch::Library::Kind)

  - id: unsupported.dispatcher
    api:
      - at::Dispatcher*
      - at::OperatorHandle*
      - at::TypedOperatorHandle*
      - at::IValue*
      - at::List*
      - at::ivalue::*
      - at::Dict*
      - at::impl::Dict*
      - at::impl::ExcludeDispatchKeyGuard*
      - at::autocast::*
      - at::functionalization::*
      - torch_call_dispatcher
      - torch::jit::*
      - ska::* # the map of ctx->saved_data
    unsupported: this part of the dispatcher, of TorchScript or of boxed values is not converted
    hint: Call the C++ function directly, with standard containers for its arguments.
    examples:
      - c10::IValue(1).isCapsule()

  - id: unsupported.autograd
    api:
      - torch::autograd::*
      - at::Tensor::requires_grad_
      - at::Tensor::set_requires_grad
      - torch::stable::Tensor::set_requires_grad
      - at::Tensor::grad
      - at::Tensor::mutable_grad
      - at::Tensor::grad_fn
      - at::Tensor::backward
      - at::Tensor::is_leaf
      - at::Tensor::retain_grad
      - at::Tensor::register_hook
      - at::Tensor::detach_
    unsupported: converted C++ cannot reach into the graph of gradients
    hint: Export forward and backward as plain functions, and join them in Python.
    examples:
      - x.is_leaf()

  - id: unsupported.grad_mode
    api:
      - at::AutoGradMode*
      - at::GradMode*
      - at::InferenceMode*
    unsupported: converted C++ cannot switch gradients on
    hint: Move the part that needs gradients to Python.
    examples:
      - "{ torch::AutoGradMode guard(true); return 1; }"
      - "{ at::GradMode::set_enabled(true); return 1; }"

  - id: unsupported.modules
    api:
      - torch::nn::*
      - torch::optim::*
      - torch::data::*
      - torch::serialize::*
      - torch::save
      - torch::load
    unsupported: the C++ front end for models has no counterpart
    hint: Build this part in Python, and pass its tensors to the extension.
    examples:
      - sizeof(torch::nn::Linear)

  - id: unsupported.distributed
    api: c10d::*
    unsupported: of a process group, only all-gather and all-reduce are converted
    hint: Run the collective in Python, or pass an NCCL communicator in.

  - id: unsupported.sparse
    api:
      - at::kSparse
      - at::kSparseCsr
      - at::kSparseCsc
      - at::kSparseBsr
      - at::kSparseBsc
      - at::kMkldnn
      - at::Layout::*
      - at::sparse*
      - at::_sparse*
      - at::Tensor::to_sparse*
      - at::Tensor::to_dense
      - at::Tensor::coalesce
      - at::Tensor::indices
      - at::Tensor::values
      - at::Tensor::_indices
      - at::Tensor::_values
      - at::Tensor::_nnz
      - at::Tensor::crow_indices
      - at::Tensor::col_indices
    unsupported: only strided tensors are converted
    hint: Pass the indices and the values as separate dense tensors.
    examples:
      - x.to_sparse()

  - id: unsupported.symbolic
    api: [at::Sym*, at::OptionalSymInt*, at::Tensor::sym_*]
    unsupported: there are no symbolic sizes
    hint: Use int64_t and IntArrayRef, and the calls without sym_ or _symint in their names.
    examples:
      - x.sym_size(0).is_symbolic()

  - id: unsupported.named
    api:
      - at::Dimname*
      - at::Tensor::names
      - at::Tensor::has_names
      - at::Tensor::rename
      - at::Tensor::rename_
      - at::Tensor::refine_names
      - at::Tensor::align_to
      - at::Tensor::align_as
    unsupported: dimensions have no names
    hint: Refer to the dimension by its index.
    examples:
      - x.has_names()

  - id: unsupported.internals
    api:
      - at::TensorImpl*
      - at::Storage*
      - at::Tensor::unsafeGetTensorImpl
      - at::Tensor::use_count
    unsupported: this reaches into how PyTorch holds a tensor
    hint: >-
      Use at::Tensor with data_ptr(), storage_offset(), nbytes(), is_alias_of() and contiguous().
    examples:
      - x.use_count()

  - id: unsupported.counted_pointer
    api: [at::intrusive_ptr*, at::make_intrusive, at::weak_intrusive_ptr*]
    unsupported: this kind or use of an intrusive pointer is not converted for this target
    hint: Use std::shared_ptr and std::weak_ptr.
    examples:
      - sizeof(c10::weak_intrusive_ptr<c10::intrusive_ptr_target>)
      - compile: |
          #include <torch/csrc/distributed/c10d/ProcessGroup.hpp>
          bool is_pending(const c10::intrusive_ptr<c10d::Work>& work) { return work.defined(); }

  - id: unsupported.dlpack
    api: [at::toDLPack*, at::fromDLPack*]
    unsupported: DLPack capsules are not converted
    hint: >-
      Import the capsule in Python, or use from_blob with the capsule's pointer, sizes and strides.

  - id: unsupported.iterator
    api: [at::TensorIterator*, at::vec::*, at::native::*]
    unsupported: this is part of PyTorch's own kernel machinery
    hint: "Call the public at:: function, or loop over data_ptr() or an accessor."

  - id: unsupported.version
    macro: [TORCH_VERSION, TORCH_VERSION_ABI_TAG, TORCH_ABI_VERSION, TORCH_FEATURE_VERSION]
    unsupported: converted code is not built against a release of PyTorch
    hint: Write the value that you need, or test TORCH_VERSION_MAJOR and TORCH_VERSION_MINOR.
    examples:
      - std::string(TORCH_VERSION)
