#include "tools/lsp/workspace.h"

#include <algorithm>

namespace opferry::lsp {

namespace fs = std::filesystem;

namespace {

std::unique_ptr<const Snapshot> analyse(Snapshot snapshot, Options options, Session& session) {
  try {
    options.inputs = {snapshot.path};
    options.in_place = true;
    options.root = find_project_root(snapshot.path).value_or("");
    snapshot.fail_on = apply_settings(snapshot.path, options).fail_on;
    snapshot.analysis.emplace(std::move(options), session);
  } catch (const std::exception& error) {
    snapshot.error = error.what();
  }
  return std::make_unique<const Snapshot>(std::move(snapshot));
}

}  // namespace

Workspace::Workspace(Options options, Listener on_analysed)
    : options_(std::move(options)),
      on_analysed_(std::move(on_analysed)),
      worker_([this](const std::stop_token& stop) { work(stop); }) {}

Workspace::~Workspace() {
  const std::scoped_lock lock(mutex_);
  worker_.request_stop();
  cancel_.request_stop();
  for (auto& [path, document] : documents_) outdate(path, document);
}

void Workspace::update(const fs::path& path, std::string text, std::int64_t version) {
  const std::scoped_lock lock(mutex_);
  if (!documents_.contains(path)) session_.refresh();
  Document& document = documents_[path];
  outdate(path, document);
  document.text = std::move(text);
  document.version = version;
  std::erase(queue_, path);
  queue_.push_front(path);
  enqueue_those_that_may_read(path);
}

void Workspace::close(const fs::path& path) {
  const std::scoped_lock lock(mutex_);
  const auto found = documents_.find(path);
  if (found == documents_.end()) return;
  outdate(path, found->second);
  documents_.erase(found);
  std::erase(queue_, path);
  enqueue_those_that_may_read(path);
}

void Workspace::refresh() {
  session_.refresh();
  const std::scoped_lock lock(mutex_);
  for (const auto& [path, document] : documents_) enqueue(path);
}

std::optional<std::string> Workspace::text(const fs::path& path) const {
  const std::scoped_lock lock(mutex_);
  const auto found = documents_.find(path);
  return found == documents_.end() ? std::nullopt : std::optional(found->second.text);
}

void Workspace::when_ready(const fs::path& path, Request request) {
  const std::scoped_lock lock(mutex_);
  const auto found = documents_.find(path);
  if (found == documents_.end()) return request(nullptr);
  if (found->second.snapshot) return request(found->second.snapshot.get());
  found->second.waiting.push_back(std::move(request));
}

void Workspace::outdate(const fs::path& path, Document& document) {
  // A first analysis may be precompiling the headers, which typing must not keep from finishing.
  if (running_ == path && !document.is_new) cancel_.request_stop();
  document.edition = ++editions_;
  document.snapshot.reset();
  for (Request& request : std::exchange(document.waiting, {})) request(nullptr);
}

void Workspace::enqueue(const fs::path& path) {
  if (std::ranges::count(queue_, path) == 0) queue_.push_back(path);
  has_work_.notify_one();
}

/// Any in its language may include or import it. The cache makes short work of those that do not.
void Workspace::enqueue_those_that_may_read(const fs::path& path) {
  for (const auto& [other, document] : documents_) {
    if (is_python(other) == is_python(path)) enqueue(other);
  }
}

void Workspace::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (has_work_.wait(lock, stop, [&] { return !queue_.empty(); }) && !stop.stop_requested()) {
    const fs::path path = running_ = queue_.front();
    queue_.pop_front();
    cancel_ = {};
    Options options = options_;
    options.cancel = cancel_.get_token();
    for (const auto& [name, document] : documents_) options.buffers[name] = document.text;
    const std::uint64_t edition = documents_.at(path).edition;
    Snapshot started = {path, documents_.at(path).text, documents_.at(path).version};

    lock.unlock();
    std::unique_ptr<const Snapshot> snapshot =
        analyse(std::move(started), std::move(options), session_);
    lock.lock();

    running_.clear();
    const auto found = documents_.find(path);
    if (found == documents_.end()) continue;
    Document& document = found->second;
    document.is_new = false;
    if (document.edition != edition) continue;
    document.snapshot = std::move(snapshot);
    on_analysed_(*document.snapshot);
    for (Request& request : std::exchange(document.waiting, {})) request(document.snapshot.get());
  }
}

}  // namespace opferry::lsp
