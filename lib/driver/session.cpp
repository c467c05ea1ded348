#include "lib/driver/session.h"

namespace opferry {
namespace {

/// A new Cache checks PyTorch's headers again, and the old one trims the folder as it ends.
constexpr std::chrono::seconds kEquipmentLifetime(10);

std::string source_of_equipment(const Options& options) {
  FileStamps rule_files;
  for (const fs::path& file : options.rules.files) rule_files.add(file);
  return archive::pack(options.rules, rule_files, options.cache_dir, options.cache_bytes);
}

}  // namespace

LoadedTarget::LoadedTarget(const RuleOptions& options, const Cache& cache)
    : target(find_target(options)),
      runtime(target, options.data_dir),
      rules(RuleTable::load(target, options, &cache)) {}

Equipment::Equipment(const Options& options)
    : cache(options.cache_dir, options.cache_bytes),
      loaded(std::make_shared<LoadedTarget>(options.rules, cache)) {}

std::shared_ptr<const Equipment> Session::State::equipment_for(const Options& options) {
  std::string source = source_of_equipment(options);
  const auto now = std::chrono::steady_clock::now();
  const std::scoped_lock lock(mutex_);
  if (!equipment_ || source != source_ || now >= expiry_) {
    equipment_ = std::make_shared<Equipment>(options);
    source_ = std::move(source);
    expiry_ = now + kEquipmentLifetime;
  }
  return equipment_;
}

void Session::State::drop_equipment() {
  const std::scoped_lock lock(mutex_);
  equipment_.reset();
}

Session::Session() : state_(std::make_unique<State>()) {}
Session::~Session() = default;

void Session::refresh() { state_->drop_equipment(); }

}  // namespace opferry
