// The protocol's messages, each handed to the workspace or answered from it.

#include <llvm/Support/LSP/Transport.h>
#include <llvm/Support/raw_ostream.h>
#include <malloc.h>

#include <iostream>

#include "opferry/version.h"
#include "tools/commands.h"
#include "tools/file_writing.h"
#include "tools/lsp/checked_input.h"
#include "tools/lsp/features.h"
#include "tools/lsp/text_index.h"
#include "tools/output.h"

namespace opferry::lsp {
namespace {

namespace json = llvm::json;
namespace protocol = llvm::lsp;
using protocol::ErrorCode;
using Reply = protocol::Callback<json::Value>;

llvm::Error failure(const std::string& message, ErrorCode code) {
  return llvm::make_error<protocol::LSPError>(as_utf8(message), code);
}

/// A saved file that includes the runtime should build, so what it lacks of that is written.
void write_runtime(const Snapshot& snapshot) {
  if (!snapshot.analysis || !llvm::StringRef(snapshot.text).contains("#include \"opferry/")) return;
  Conversion conversion = snapshot.analysis->conversion();
  std::erase_if(conversion.changes,
                [](const FileChange& change) { return *change.path.begin() != kRuntimeFolder; });
  if (llvm::all_of(conversion.changes,
                   [](const FileChange& change) { return change.before.has_value(); })) {
    return;
  }
  cli::write_in_place([&] {
    // The analysis may be older than an edit to the runtime.
    std::erase_if(conversion.changes, [&](const FileChange& change) {
      return cli::contents_of(conversion.root / change.path) != change.before;
    });
    return conversion;
  });
}

/// The transport would copy a json::Value, and this one is large.
struct Publication {
  protocol::URIForFile uri;
  const Snapshot* snapshot;  ///< Null for a document that is closed.
};

json::Value toJSON(const Publication& publication) {  // NOLINT(readability-identifier-naming)
  const auto& [uri, snapshot] = publication;
  json::Object parameters{{"uri", uri}};
  parameters["diagnostics"] = snapshot != nullptr ? diagnostics(*snapshot) : json::Array();
  if (snapshot != nullptr) parameters["version"] = snapshot->version;
  return parameters;
}

class Server {
 public:
  Server(Options options, protocol::MessageHandler& handler)
      : publish_(handler.outgoingNotification<Publication>("textDocument/publishDiagnostics")),
        show_(handler.outgoingNotification<json::Value>("window/showMessage")),
        workspace_(std::move(options), [this](const Snapshot& snapshot) { publish(snapshot); }) {
    handler.method("initialize", this, &Server::initialize);
    handler.method("shutdown", this, &Server::shutdown);
    handler.method("textDocument/hover", this, &Server::on_hover);
    handler.method("textDocument/codeAction", this, &Server::on_code_action);

    handler.method(CheckedInput::kMalformed, this, &Server::on_malformed);
    handler.notification("textDocument/didOpen", this, &Server::on_open);
    handler.notification("textDocument/didChange", this, &Server::on_change);
    handler.notification("textDocument/didClose", this, &Server::on_close);
    handler.notification("textDocument/didSave", this, &Server::on_save);
    handler.notification("workspace/didChangeWatchedFiles", this, &Server::on_disk_change);
  }

  bool was_shut_down() const { return was_shut_down_; }

 private:
  void initialize(const protocol::NoParams&, Reply reply) {
    json::Object sync{{"openClose", true},
                      {"change", static_cast<int>(protocol::TextDocumentSyncKind::Incremental)},
                      {"save", true}};
    json::Object capabilities{
        {"positionEncoding", "utf-16"},
        {"textDocumentSync", std::move(sync)},
        {"hoverProvider", true},
        {"codeActionProvider",
         json::Object{{"codeActionKinds", json::Array{kQuickFix, kConvertFile}}}}};
    reply(json::Object{
        {"capabilities", std::move(capabilities)},
        {"serverInfo", json::Object{{"name", "opferry"}, {"version", std::string(version())}}}});
  }

  void shutdown(const protocol::NoParams&, Reply reply) {
    was_shut_down_ = true;
    reply(nullptr);
  }

  void on_malformed(const int& code, Reply reply) {
    reply(failure("this is not a JSON-RPC 2.0 message", static_cast<ErrorCode>(code)));
  }

  void on_open(const protocol::DidOpenTextDocumentParams& params) {
    const protocol::TextDocumentItem& document = params.textDocument;
    workspace_.update(document.uri.file().str(), document.text, document.version);
  }

  void on_change(const protocol::DidChangeTextDocumentParams& params) {
    const std::string path = params.textDocument.uri.file().str();
    std::optional<std::string> text = workspace_.text(path);
    if (!text) return;
    for (const protocol::TextDocumentContentChangeEvent& change : params.contentChanges) {
      const TextIndex index(*text);
      const std::size_t begin = change.range ? index.offset(change.range->start) : 0;
      const std::size_t end = change.range ? index.offset(change.range->end) : text->size();
      text->replace(begin, std::max(begin, end) - begin, change.text);
    }
    workspace_.update(path, std::move(*text), params.textDocument.version);
  }

  void on_close(const protocol::DidCloseTextDocumentParams& params) {
    workspace_.close(params.textDocument.uri.file().str());
    publish_({params.textDocument.uri, nullptr});
  }

  // Saving has the same parameters as closing.
  void on_save(const protocol::DidCloseTextDocumentParams& params) {
    workspace_.when_ready(params.textDocument.uri.file().str(), [this](const Snapshot* snapshot) {
      try {
        if (snapshot != nullptr) write_runtime(*snapshot);
      } catch (const std::exception& error) {
        show_(json::Object{{"type", static_cast<int>(protocol::MessageType::Error)},
                           {"message", as_utf8(error.what())}});
      }
    });
    workspace_.refresh();
  }

  void on_disk_change(const protocol::NoParams&) { workspace_.refresh(); }

  void on_hover(const protocol::TextDocumentPositionParams& params, Reply reply) {
    answer(params.textDocument.uri, std::move(reply),
           [params](const Snapshot& snapshot) { return hover(snapshot, params.position); });
  }

  void on_code_action(const protocol::CodeActionParams& params, Reply reply) {
    answer(params.textDocument.uri, std::move(reply), [params](const Snapshot& snapshot) {
      return code_actions(snapshot, params.textDocument.uri, params.range, params.context.only);
    });
  }

  void answer(const protocol::URIForFile& uri, Reply reply,
              std::function<json::Value(const Snapshot&)> compute) {
    if (!workspace_.text(uri.file().str())) return reply(nullptr);
    workspace_.when_ready(
        uri.file().str(),
        [reply = std::move(reply), compute = std::move(compute)](const Snapshot* snapshot) mutable {
          if (snapshot == nullptr)
            return reply(failure("the document has changed", ErrorCode::ContentModified));
          try {
            reply(compute(*snapshot));
          } catch (const std::exception& error) {
            reply(failure(error.what(), ErrorCode::RequestFailed));
          }
        });
  }

  void publish(const Snapshot& snapshot) {
    publish_({llvm::cantFail(protocol::URIForFile::fromFile(snapshot.path.native())), &snapshot});
  }

  protocol::OutgoingNotification<Publication> publish_;
  protocol::OutgoingNotification<json::Value> show_;
  bool was_shut_down_ = false;
  Workspace workspace_;
};

}  // namespace
}  // namespace opferry::lsp

opferry::cli::ExitStatus opferry::cli::run_language_server(Options options) {
  // Each edit frees some megabytes, which the next one would have to get from the system again.
  constexpr int kKeptBytes = 16 << 20;
  for (const int limit : {M_TOP_PAD, M_TRIM_THRESHOLD, M_MMAP_THRESHOLD})
    mallopt(limit, kKeptBytes);
  std::ios::sync_with_stdio(false);
  llvm::lsp::JSONTransport transport(std::make_unique<lsp::CheckedInput>(std::cin), llvm::outs());
  llvm::lsp::MessageHandler handler(transport);
  lsp::Server server(std::move(options), handler);
  llvm::consumeError(transport.run(handler));  // It only says that the editor has gone.
  return server.was_shut_down() ? kDone : kIncomplete;
}
