// A PyTorch extension whose every call the kernel library serves.
#include <torch/extension.h>

#include <torch/csrc/distributed/c10d/Functional.hpp>
#include <torch/csrc/distributed/c10d/ProcessGroup.hpp>

using at::Tensor;

Tensor add_rows(Tensor out, int64_t dim, const Tensor& index, const Tensor& source, double alpha) {
  return out.index_add_(dim, index, source, alpha);
}

Tensor add_elements(Tensor out, int64_t dim, const Tensor& index, const Tensor& source) {
  return out.scatter_add_(dim, index, source);
}

Tensor add_at(Tensor out, const Tensor& first, const Tensor& third, const Tensor& values) {
  return out.index_put_({first, std::nullopt, third}, values, true);
}

Tensor normalise(const Tensor& x, const std::optional<Tensor>& weight,
                 const std::optional<Tensor>& bias) {
  return torch::layer_norm(x, {x.size(-1)}, weight, bias);
}

std::tuple<Tensor, Tensor, Tensor> normalise_backward(const Tensor& dy, const Tensor& x,
                                                      const Tensor& weight, const Tensor& bias) {
  const auto [y, mean, rstd] = at::native_layer_norm(x, {x.size(-1)}, weight, bias, 1e-5);
  return at::native_layer_norm_backward(dy, x, {x.size(-1)}, mean, rstd, weight, bias,
                                        {true, true, true});
}

std::tuple<Tensor, Tensor, Tensor> distinct(const Tensor& x) {
  return at::_unique2(x, true, true, true);
}

Tensor reduce_and_gather(const c10::intrusive_ptr<c10d::ProcessGroup>& group, Tensor part) {
  std::vector<Tensor> parts = {part};
  group->allreduce(parts)->wait();
  Tensor whole = part.new_empty({group->getSize(), part.numel()});
  group->_allgather_base(whole, part)->wait();
  return whole;
}

Tensor reduce_by_name(const Tensor& part, const std::string& group) {
  return c10d::wait_tensor(c10d::all_reduce(part, "max", group));
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("add_rows", &add_rows);
  m.def("add_elements", &add_elements);
  m.def("add_at", &add_at);
  m.def("normalise", &normalise);
  m.def("normalise_backward", &normalise_backward);
  m.def("distinct", &distinct);
  m.def("reduce_and_gather", &reduce_and_gather);
  m.def("reduce_by_name", &reduce_by_name);
}
