// Loops over a range in chunks. As in a PyTorch extension, they use threads only under -fopenmp.
#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <vector>

#ifdef _OPENMP
#include <omp.h>

#define OPFERRY_INTRA_OP_PARALLEL
#endif

// Which back end the loops have. As in PyTorch's wheels, the answer does not depend on -fopenmp.
#define OPFERRY_PARALLEL_OPENMP 1
#define OPFERRY_PARALLEL_NATIVE 0

namespace opferry {

/// A number of elements that is worth a thread of its own.
inline constexpr int64_t GRAIN_SIZE = 32768;

// The two namespaces let files built with and without OpenMP be linked together.
#ifdef _OPENMP
inline namespace threaded {

inline int get_num_threads() { return omp_get_max_threads(); }
inline int get_thread_num() { return omp_get_thread_num(); }
inline bool in_parallel_region() { return omp_in_parallel() != 0; }

/// Calls `body(first, limit)` at most once on each thread. One of its exceptions is rethrown.
template <typename Body>
void parallel_for(int64_t begin, int64_t end, int64_t grain_size, const Body& body) {
  if (begin >= end) return;
  const int64_t worthwhile = (end - begin - 1) / std::max<int64_t>(grain_size, 1) + 1;
  if (worthwhile == 1 || in_parallel_region()) return static_cast<void>(body(begin, end));

  std::exception_ptr failure;
#pragma omp parallel
  {
    const int64_t chunks = std::min<int64_t>(worthwhile, omp_get_num_threads());
    const int64_t length = (end - begin - 1) / chunks + 1;
    const int64_t first = begin + get_thread_num() * length;
    try {
      if (first < end) body(first, std::min(first + length, end));
    } catch (...) {
#pragma omp critical(opferry_parallel_for)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace threaded
#else
inline namespace serial {

inline int get_num_threads() { return 1; }
inline int get_thread_num() { return 0; }
inline bool in_parallel_region() { return false; }

template <typename Body>
void parallel_for(int64_t begin, int64_t end, int64_t /*grain_size*/, const Body& body) {
  if (begin < end) body(begin, end);
}

}  // namespace serial
#endif

/// Combines, in order, the results of `reduce(first, limit, identity)` over the chunks.
template <typename T, typename Reduce, typename Combine>
T parallel_reduce(int64_t begin, int64_t end, int64_t grain_size, T identity, const Reduce& reduce,
                  const Combine& combine) {
  struct Partial {  // Not a bare T: the elements of a vector<bool> share memory.
    T value;
  };
  if (begin >= end) return identity;
  if (end - begin <= grain_size || get_num_threads() == 1 || in_parallel_region()) {
    return reduce(begin, end, identity);
  }
  std::vector<Partial> partials(get_num_threads(), {identity});
  opferry::parallel_for(begin, end, grain_size, [&](int64_t first, int64_t limit) {
    partials[get_thread_num()].value = reduce(first, limit, identity);
  });
  T result = identity;
  for (const Partial& partial : partials) result = combine(result, partial.value);
  return result;
}

}  // namespace opferry
