#pragma once

// Analysis takes time, and the server must go on answering meanwhile.

#include <llvm/ADT/FunctionExtras.h>

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "opferry/convert.h"
#include "opferry/session.h"
#include "opferry/settings.h"

namespace opferry::lsp {

inline bool is_python(const std::filesystem::path& path) { return path.extension() == ".py"; }

/// What is known about one version of a document.
struct Snapshot {
  std::filesystem::path path;
  std::string text;
  std::int64_t version = 0;
  FailOn fail_on = FailOn::kAny;
  std::optional<Analysis> analysis;
  std::string error;  ///< Why there is none.
};

/// The open documents, and a thread that keeps their analyses up to date.
class Workspace {
 public:
  using Listener = std::function<void(const Snapshot&)>;
  /// Gets null if the document changed or closed first.
  using Request = llvm::unique_function<void(const Snapshot*)>;

  /// `on_analysed` is never called for a version that is out of date.
  Workspace(Options options, Listener on_analysed);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  void update(const std::filesystem::path& path, std::string text, std::int64_t version);
  void close(const std::filesystem::path& path);
  /// For when files on the disk may have changed.
  void refresh();
  std::optional<std::string> text(const std::filesystem::path& path) const;

  /// Calls `request` once the document's current text is analysed.
  void when_ready(const std::filesystem::path& path, Request request);

 private:
  struct Document {
    std::string text;
    std::int64_t version = 0;
    std::uint64_t edition = 0;  ///< Differs for each text, whatever versions the client sends.
    bool is_new = true;
    std::unique_ptr<const Snapshot> snapshot;
    std::vector<Request> waiting;
  };

  void work(const std::stop_token& stop);

  void outdate(const std::filesystem::path& path, Document& document);
  void enqueue(const std::filesystem::path& path);
  void enqueue_those_that_may_read(const std::filesystem::path& path);

  Options options_;
  Listener on_analysed_;
  Session session_;

  mutable std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::map<std::filesystem::path, Document> documents_;
  std::deque<std::filesystem::path> queue_;
  std::uint64_t editions_ = 0;
  std::filesystem::path running_;
  std::stop_source cancel_;
  std::jthread worker_;  ///< Last, so that it ends first.
};

}  // namespace opferry::lsp
