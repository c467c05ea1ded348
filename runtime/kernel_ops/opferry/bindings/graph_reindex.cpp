#include "opferry/kernel_ops/graph_reindex.h"

#include "opferry/binding.h"

OPFERRY_BINDINGS(module) {
  module.def("graph_reindex", &opferry::graph_reindex);
  module.def("graph_reindex_padded", &opferry::graph_reindex_padded);
}
