#include "lib/parse/precompiled_header.h"

#include <clang/Basic/Version.h>
#include <fcntl.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/xxhash.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <thread>

#include "lib/parse/precompile.h"
#include "opferry/error.h"

namespace opferry {
namespace {

constexpr std::chrono::minutes kTimeLimit(30);

std::uint64_t checksum_of(const Descriptor& file) {
  const auto bytes = llvm::MemoryBuffer::getFile(file.path(), false, false);
  return bytes ? llvm::xxh3_64bits((*bytes)->getBuffer()) : 0;
}

std::unique_ptr<TemporaryFolder> spare_folder() {
  try {
    return std::make_unique<TemporaryFolder>();
  } catch (const Error&) {
    return nullptr;
  }
}

Descriptor open_to_read(const fs::path& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
}

}  // namespace

std::string implicit_search_path() {
  return archive::pack(llvm::sys::Process::GetEnv("CPATH"),
                       llvm::sys::Process::GetEnv("CPLUS_INCLUDE_PATH"));
}

PrecompiledHeader::PrecompiledHeader(const Cache& cache, const std::vector<std::string>& command,
                                     const std::stop_token& cancel)
    : PrecompiledHeader(
          cache,
          Cache::portable_name("torch", archive::pack(clang::getClangFullVersion(), kSharedHeader,
                                                      command, implicit_search_path())),
          [=](const fs::path& output) {
            return run_isolated(kPrecompileShared, archive::pack(command, output), kTimeLimit,
                                cancel);
          },
          cancel, Cache::Check::kOncePerInstance) {}

PrecompiledHeader::PrecompiledHeader(const Cache& cache, std::string name, Maker make,
                                     std::stop_token cancel, Cache::Check check)
    : cache_(cache),
      name_(std::move(name)),
      make_(std::move(make)),
      cancel_(std::move(cancel)),
      check_(check) {}

const PrecompiledHeader::Record& PrecompiledHeader::prepare() {
  const std::scoped_lock lock(mutex_);
  if (is_prepared_) return record_;
  if (!open_entry(cache_) && !build(cache_)) {
    if (const auto folder = spare_folder()) build(Cache(folder->path(), UINT64_MAX));
  }
  is_prepared_ = true;
  return record_;
}

bool PrecompiledHeader::open_entry(const Cache& cache) {
  std::optional<Record> record = cache.find<Record>(name_, check_);
  if (!record) return false;
  Descriptor file = open_to_read(cache.folder() / (name_ + ".pch"));
  if (!file || (state_of(file.path()) != record->state && checksum_of(file) != record->checksum)) {
    return false;
  }
  record_ = std::move(*record);
  file_ = std::move(file);
  return true;
}

bool PrecompiledHeader::build(const Cache& cache) {
  if (cache.folder().empty()) return false;
  // The lock spares concurrent runs from each building it.
  const fs::path base = cache.folder() / name_;
  const Descriptor lock(
      open((base.string() + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!lock) return false;
  while (flock(lock.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (cancel_.stop_requested()) throw Cancelled();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  // A process that the host forks meanwhile would keep the file open, and so locked.
  const llvm::scope_exit unlock([&] { flock(lock.number(), LOCK_UN); });
  if (open_entry(cache)) return true;

  const fs::path output = base.string() + ".pch";
  const Isolated built = make_(output);
  if (built.outcome != Isolated::Outcome::kFinished) return false;
  auto [headers, notes] = archive::unpack<Precompiled>(built.text);
  if (headers.by_path.empty()) return false;
  file_ = open_to_read(output);
  if (!file_) return false;
  record_ = {llvm::xxh3_64bits(name_ + built.text), checksum_of(file_), state_of(file_.path()),
             std::move(notes)};
  cache.store(name_, record_, headers);
  return true;
}

}  // namespace opferry
