#include "lib/base/parallel.h"

#include <llvm/Support/Threading.h>
#include <llvm/Support/thread.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <vector>

namespace opferry {

void parallel_for(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::once_flag failed;
  std::exception_ptr failure;
  const auto drain = [&] {
    try {
      for (std::size_t i = next++; i < count; i = next++) work(i);
    } catch (...) {
      next = count;
      std::call_once(failed, [&] { failure = std::current_exception(); });
    }
  };

  if (jobs == 0) jobs = llvm::hardware_concurrency().compute_thread_count();
  std::vector<llvm::thread> threads;
  while (threads.size() < std::min<std::size_t>(jobs, count)) {
    threads.emplace_back(std::optional(kDeepStackBytes), drain);
  }
  for (llvm::thread& thread : threads) thread.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace opferry
