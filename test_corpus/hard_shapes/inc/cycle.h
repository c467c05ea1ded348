#ifndef CYCLE_H
#define CYCLE_H

#include "common.h"

// Not self-contained: it relies on what common.h included first.
inline int64_t last_size(const at::Tensor& t) { return t.size(-1); }

#endif
