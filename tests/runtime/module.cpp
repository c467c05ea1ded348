// The runtime's calls under PyTorch's Python names, and functions that exercise the casters.
#include "opferry/extension.h"
#include "opferry/gradient.h"
#include "opferry/logging.h"

namespace {

using opferry::IntArrayRef;
using opferry::Tensor;

template <typename T>
T same(T value) {
  return value;
}

void define_layout_calls(py::module_& m) {
  m.def("arange", [](int64_t count) { return opferry::arange(count, opferry::kFloat); });
  m.def("as_strided", [](const Tensor& x, IntArrayRef sizes, IntArrayRef strides, int64_t offset) {
    return opferry::as_strided(x, sizes, strides, offset);
  });
  m.def("describe", [](const Tensor& x) {
    const Tensor packed = opferry::contiguous(opferry::to(x, opferry::kDouble));
    const double* values = opferry::data<double>(packed);
    return py::make_tuple(opferry::sizes(x), opferry::strides(x), opferry::storage_offset(x),
                          opferry::is_contiguous(x),
                          std::vector<double>(values, values + opferry::numel(x)));
  });
  m.def("view", [](const Tensor& x, IntArrayRef shape) { return opferry::view(x, shape); });
  m.def("reshape", opferry::reshape);
  m.def("expand", [](const Tensor& x, IntArrayRef shape) { return opferry::expand(x, shape); });
  m.def("flatten", opferry::flatten);
  m.def("transpose", opferry::transpose);
  m.def("narrow", opferry::narrow);
  m.def("select", opferry::select);
  m.def("chunk", opferry::chunk);
  m.def("squeeze", [](const Tensor& x, int64_t dim) { return opferry::squeeze(x, dim); });
  m.def("unsqueeze", opferry::unsqueeze);
  m.def("contiguous", [](const Tensor& x) { return opferry::contiguous(x); });
  m.def("clone", [](const Tensor& x) { return opferry::clone(x); });
  m.def("long", [](const Tensor& x) { return opferry::to(x, opferry::kLong); });
  m.def("copy_", [](const Tensor& x, const Tensor& y) { return opferry::copy_(x, y); });
  m.def("fill_", [](const Tensor& x, double value) { return opferry::fill_(x, value); });
  m.def("transpose_", opferry::transpose_);
}

// Only GPU tensors reach these in use, but the Paddle calls in them take CPU tensors too.
void define_seam_calls(py::module_& m) {
  m.def("seam_copy", opferry::target::copy);
  m.def("seam_transfer", opferry::target::transfer);
  m.def("seam_fill", [](const Tensor& x, const opferry::Scalar& value) {
    opferry::target::fill(x, opferry::detail::encode(value, opferry::dtype(x)).data());
  });
  m.def("cast", [](const Tensor& x, opferry::DataType dtype) { return opferry::to(x, dtype); });
}

}  // namespace

PYBIND11_MODULE(PADDLE_EXTENSION_NAME, m) {
  define_layout_calls(m);
  define_seam_calls(m);

  m.def("same_tensor", same<std::optional<Tensor>>);
  m.def("same_dtype", same<opferry::DataType>);
  m.def("same_device", same<opferry::Device>);
  m.def("same_scalar", same<opferry::Scalar>);
  m.def("same_sizes", same<IntArrayRef>);
  m.def("device",
        [](opferry::DeviceIndex index) { return opferry::Device(opferry::kCUDA, index); });
  m.def("zeros",
        [](IntArrayRef sizes, opferry::Device device) { return opferry::zeros(sizes, device); });
  m.def("to", [](const Tensor& x, opferry::Device device) { return opferry::to(x, device); });
  m.def("pin_memory", opferry::pin_memory);
  m.def("check",
        [](int64_t count) { OPFERRY_CHECK(count > 0, "got ", count, " of ", std::vector{1, 2}); });
  m.def("warn_once", [] { OPFERRY_WARN_ONCE("only ", 1); });
  m.def("requires_grad", opferry::requires_grad);
  m.def("text", opferry::str<Tensor>);
  m.def("log", [](bool passes) {
    OPFERRY_LOG(INFO) << "quiet";
    OPFERRY_LOG(WARNING) << "loud " << 1;
    OPFERRY_ABORT_UNLESS(passes) << "why";
  });
  m.def("width_by_type", [](const Tensor& x) {
    return OPFERRY_DISPATCH_FLOATING_TYPES(opferry::type(x), "width",
                                           [] { return sizeof(scalar_t); });
  });

  m.def("chunks", [](int threads, int64_t begin, int64_t end, int64_t grain, int64_t failing) {
    using Chunks = std::vector<std::pair<int64_t, int64_t>>;
    const int before = opferry::get_num_threads();
    const std::shared_ptr<void> restore(nullptr, [&](void*) { omp_set_num_threads(before); });
    omp_set_num_threads(threads);
    const auto visit = [&](int64_t first, int64_t limit, const Chunks&) {
      OPFERRY_CHECK_VALUE(first != failing, "in a thread");
      return Chunks{{first, limit}};
    };
    return opferry::parallel_reduce(begin, end, grain, Chunks(), visit,
                                    [](Chunks a, const Chunks& b) {
                                      a.insert(a.end(), b.begin(), b.end());
                                      return a;
                                    });
  });
}
