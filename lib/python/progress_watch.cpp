#include "lib/python/progress_watch.h"

#include <condition_variable>
#include <fstream>
#include <mutex>

namespace opferry {

std::jthread watch_progress(const fs::path& file, const Options& options) {
  if (!options.on_progress) return {};
  return std::jthread([file, &options](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any never;
    std::unique_lock lock(mutex);
    const auto is_stopped = [&] { return stop.stop_requested(); };
    while (!never.wait_for(lock, stop, std::chrono::milliseconds(250), is_stopped)) {
      std::ifstream stream(file);
      std::size_t done = 0;
      std::size_t total = 0;
      std::string path;
      if (std::getline(stream >> done >> total >> std::ws, path))
        options.on_progress({done, total, path, Progress::Stage::kConvertingScripts});
    }
  });
}

}  // namespace opferry
