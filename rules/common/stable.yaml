# torch::stable and torch::headeronly. Most of the latter is ATen's own names, and needs no row.
version: 1
rules:
  - id: stable.header
    header: torch/csrc/stable/*
    to: opferry/stable.h
    caveat: >-
      A call that fails throws what ATen's does, such as IndexError, where the stable ABI always
      throws std::runtime_error.
    examples:
      - compile: "#include <torch/csrc/stable/tensor.h>"
      - compile: "#include <torch/csrc/stable/ops.h>"

  - id: stable.check
    macro: STD_TORCH_CHECK
    to: OPFERRY_STD_CHECK
    include: opferry/error.h
    examples:
      - |
        {
          STD_TORCH_CHECK(x.dim() == 2)
          try {
            STD_TORCH_CHECK(x.dim() == 3, "got ", 2);
          } catch (const std::runtime_error& e) {
            return std::string(e.what()).find("got 2") != std::string::npos;
          }
          return false;
        }
      - "{ STD_TORCH_CHECK(x.dim() == 3); return 1; }"

  - id: stable.status_check
    macro: [TORCH_ERROR_CODE_CHECK, STABLE_TORCH_ERROR_CODE_CHECK]
    params: [call]
    to: OPFERRY_STD_CHECK($call == 0)
    include: opferry/error.h
    examples:
      - "{ int calls = 0; TORCH_ERROR_CODE_CHECK(calls++); return calls; }"
      - "{ TORCH_ERROR_CODE_CHECK(x.dim() & 2); return 1; }"

  - id: stable.integers
    type:
      - torch::stable::DeviceIndex
      - torch::stable::accelerator::DeviceIndex
      - AOTITorchError
    to: int32_t
    include: <cstdint>
    examples:
      - std::make_tuple(sizeof(torch::stable::accelerator::DeviceIndex), sizeof(AOTITorchError))

  - id: stable.metadata
    method:
      - torch::stable::Tensor::dim
      - torch::stable::Tensor::numel
      - torch::stable::Tensor::size
      - torch::stable::Tensor::sizes
      - torch::stable::Tensor::stride
      - torch::stable::Tensor::strides
      - torch::stable::Tensor::storage_offset
      - torch::stable::Tensor::is_contiguous
      - torch::stable::Tensor::is_cpu
      - torch::stable::Tensor::is_cuda
      - torch::stable::Tensor::get_device
      - torch::stable::Tensor::device
      - torch::stable::Tensor::layout
      - torch::stable::Tensor::defined
    to: opferry::$name($self, $args)
    include: opferry/tensor.h
    examples:
      - |
        {
          const auto s = stable_of(strided);
          return std::make_tuple(s.dim(), s.numel(), s.size(-1), s.sizes().vec(), s.stride(0),
                                 s.strides().vec(), s.storage_offset(), s.is_contiguous(),
                                 s.is_cpu(), s.is_cuda(), s.get_device(), s.device().is_cpu(),
                                 s.layout() == torch::headeronly::Layout::Strided, s.defined());
        }

  - id: stable.dtype
    method: torch::stable::Tensor::scalar_type
    to: opferry::dtype($self)
    include: opferry/tensor.h
    examples:
      - stable_of(xh).scalar_type() == torch::headeronly::ScalarType::Half

  - id: stable.element_size
    method: torch::stable::Tensor::element_size
    to: opferry::itemsize($self)
    include: opferry/tensor.h
    examples:
      - stable_of(xs).element_size() - 3

  - id: stable.device_index
    method: torch::stable::Tensor::get_device_index
    to: static_cast<int32_t>(opferry::get_device($self))
    include: opferry/tensor.h
    examples:
      - c10::str(stable_of(x).get_device_index())

  - id: stable.data_ptr
    method: [torch::stable::Tensor::data_ptr, torch::stable::Tensor::mutable_data_ptr]
    to: opferry::data<$targs>($self)
    include: opferry/tensor.h
    examples:
      - |
        {
          const auto s = stable_of(xl[1]);
          s.mutable_data_ptr<int64_t>()[1] = *static_cast<int64_t*>(s.data_ptr());
          return xl;
        }
      - "*stable_of(x).mutable_data_ptr<int>()"

  - id: stable.const_data_ptr
    method: torch::stable::Tensor::const_data_ptr
    to: opferry::const_data<$targs>($self)
    include: opferry/tensor.h
    examples:
      - stable_of(xb).const_data_ptr<torch::headeronly::BFloat16>()[2]

  - id: stable.default_tensor
    constructor: torch::stable::Tensor
    overloads: [""]
    keep: true
    examples:
      - "{ const torch::stable::Tensor none; return none.defined(); }"

  - id: stable.device_type
    type: [torch::stable::Device, torch::stable::DeviceType]
    to: opferry::$name
    include: opferry/device.h
    examples:
      - |
        {
          const torch::stable::Device device = stable_of(x).device();
          const torch::stable::DeviceType type = device.type();
          return type;
        }

  - id: stable.device_members
    constructor: torch::stable::Device
    method:
      - torch::stable::Device::type
      - torch::stable::Device::has_index
      - torch::stable::Device::set_index
      - torch::stable::Device::is_cpu
      - torch::stable::Device::is_cuda
    operator: [torch::stable::Device::operator==, torch::stable::Device::operator!=]
    keep: true
    examples:
      - |
        {
          torch::stable::Device a(torch::headeronly::DeviceType::CUDA), b("cuda:2");
          const bool before = a != b && !a.has_index();
          a.set_index(2);
          return std::make_tuple(before, a == b, a.is_cuda(), a.is_cpu());
        }

  - id: stable.index_of_device
    method: torch::stable::Device::index
    to: static_cast<int32_t>($self.index())
    examples:
      - c10::str(torch::stable::Device("cuda:2").index())

  - id: stable.views
    function:
      - torch::stable::empty_like
      - torch::stable::clone
      - torch::stable::contiguous
      - torch::stable::view
      - torch::stable::reshape
      - torch::stable::flatten
      - torch::stable::narrow
      - torch::stable::select
      - torch::stable::squeeze
      - torch::stable::unsqueeze
      - torch::stable::transpose
      - torch::stable::parallel_for
    to: opferry::$name($args)
    include: opferry/tensor.h
    examples:
      - |
        #include <torch/csrc/stable/ops.h>
        {
          using namespace torch::stable;
          auto s = stable_of(xt);
          return std::make_tuple(layout_of(aten_of(empty_like(s))), aten_of(clone(s)),
                                 aten_of(contiguous(s)), aten_of(view(s, {3, 2, 2})),
                                 aten_of(reshape(s, {-1})), aten_of(flatten(s)),
                                 aten_of(squeeze(narrow(s, 1, 1, 1), 1)), aten_of(select(s, 0, -1)),
                                 aten_of(unsqueeze(s, 0)), aten_of(transpose(s, 0, 1)));
        }
      - |
        #include <torch/csrc/stable/ops.h>
        {
          float* data = x.data_ptr<float>();
          torch::stable::parallel_for(2, 9, 1, [&](int64_t begin, int64_t end) {
            for (auto i = begin; i < end; ++i) data[i] = i;
          });
          return x;
        }

  - id: stable.own_signatures
    function:
      - torch::stable::empty
      - torch::stable::full
      - torch::stable::new_empty
      - torch::stable::new_zeros
      - torch::stable::from_blob
      - torch::stable::to
      - torch::stable::fill_
      - torch::stable::zero_
      - torch::stable::copy_
    to: opferry::stable::$name($args)
    include: opferry/stable.h
    examples:
      - |
        #include <torch/csrc/stable/ops.h>
        {
          using torch::headeronly::ScalarType;
          const auto s = stable_of(xd);
          return std::make_tuple(
              layout_of(aten_of(torch::stable::empty({2, 3}))),
              layout_of(aten_of(torch::stable::empty({2}, ScalarType::Int, std::nullopt,
                        s.device()))),
              aten_of(torch::stable::full({2}, 7)),
              aten_of(torch::stable::full({}, 7, ScalarType::Long)),
              layout_of(aten_of(torch::stable::new_empty(s, s.sizes()))),
              aten_of(torch::stable::new_zeros(s, {2}, ScalarType::Bool)),
              aten_of(torch::stable::to(s, ScalarType::Half)),
              aten_of(torch::stable::to(s, s.device())));
        }
      - |
        #include <torch/csrc/stable/ops.h>
        {
          auto a = stable_of(x), b = stable_of(xl), c = stable_of(strided);
          torch::stable::copy_(b, a, std::nullopt);
          torch::stable::zero_(a);
          return aten_of(torch::stable::fill_(c, 2.5));
        }
      - |
        #include <torch/csrc/stable/ops.h>
        {
          int data[] = {1, 2, 3, 4, 5, 6};
          const torch::stable::Device cpu(torch::headeronly::kCPU);
          const auto type = torch::headeronly::ScalarType::Int;
          void* freed = nullptr;
          torch::stable::from_blob(data, {2}, {1}, cpu, type, [&](void* p) { freed = p; }, 1);
          return std::make_tuple(
              aten_of(torch::stable::from_blob(data, {2, 2}, {1, 3}, cpu, type, 1)).clone(),
              freed == data);
        }

  - id: stable.threads
    function: torch::stable::get_num_threads
    to: static_cast<uint32_t>(opferry::get_num_threads())
    caveat: This is OpenMP's number of threads, and 1 in a file built without -fopenmp.
    include: opferry/tensor.h
    examples:
      - "#include <torch/csrc/stable/ops.h> torch::stable::get_num_threads() >= 1"

  - id: stable.array_ref
    type: torch::headeronly::HeaderOnlyArrayRef
    to: opferry::ArrayRef
    include: opferry/array_ref.h
    examples:
      - torch::headeronly::HeaderOnlyArrayRef<int>({1, 2}).vec()

  - id: stable.int_array_ref
    type: torch::headeronly::IntHeaderOnlyArrayRef
    to: opferry::IntArrayRef
    include: opferry/array_ref.h
    examples:
      - "{ const torch::headeronly::IntHeaderOnlyArrayRef s = x.sizes(); return s.vec(); }"

  - id: stable.array_ref_members
    method:
      - at::HeaderOnlyArrayRef::begin
      - at::HeaderOnlyArrayRef::end
      - at::HeaderOnlyArrayRef::data
      - at::HeaderOnlyArrayRef::size
      - at::HeaderOnlyArrayRef::empty
      - at::HeaderOnlyArrayRef::front
      - at::HeaderOnlyArrayRef::back
      - at::HeaderOnlyArrayRef::at
      - at::HeaderOnlyArrayRef::slice
      - at::HeaderOnlyArrayRef::equals
      - at::HeaderOnlyArrayRef::vec
    operator:
      - at::HeaderOnlyArrayRef::operator[]
      - at::HeaderOnlyArrayRef::operator==
      - at::HeaderOnlyArrayRef::operator!=
    keep: true
    examples:
      - |
        {
          const auto tensor = stable_of(image);
          const auto s = tensor.sizes();
          return std::make_tuple(s.size(), s[1], s.at(2), s.front(), s.back(), s.empty(), *s.data(),
                                 s.end() - s.begin(), s.slice(1).vec(), s.equals({2, 3}));
        }

  - id: stable.accessor
    type: torch::headeronly::HeaderOnlyTensorAccessor
    to: opferry::TensorAccessor
    include: opferry/tensor.h
    examples:
      - |
        torch::headeronly::HeaderOnlyTensorAccessor<float, 2>(
            xt.data_ptr<float>(), xt.sizes().data(), xt.strides().data())[1][2]

  - id: stable.packed_accessor
    type: torch::headeronly::HeaderOnlyGenericPackedTensorAccessor
    to: opferry::GenericPackedTensorAccessor
    include: opferry/tensor.h
    examples:
      - |
        torch::headeronly::HeaderOnlyGenericPackedTensorAccessor<float, 2>(
            xt.data_ptr<float>(), xt.sizes().data(), xt.strides().data()).stride(1)

  - id: stable.handle
    api:
      - torch::stable::Tensor::get
      - AtenTensorHandle
      - aoti_torch_*
    unsupported: a tensor has no handle for PyTorch's C interface
    hint: Use the members of torch::stable::Tensor and the functions of torch::stable.
    examples:
      - stable_of(x).get() == nullptr
