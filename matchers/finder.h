#pragma once

// Lets each kind of use live in a file of its own, with no callback class.

#include <functional>
#include <memory>
#include <vector>

#include <clang/ASTMatchers/ASTMatchFinder.h>

#include "matchers/collector.h"

namespace opferry {

/// A MatchFinder whose callbacks are plain functions of the matched node.
class Finder {
 public:
  explicit Finder(UseCollector& collector) : collector_(collector) {}

  template <class Node, class Matcher>
  void on(const Matcher& matcher, void (*handle)(UseCollector&, const Node&)) {
    callbacks_.push_back(std::make_unique<Callback<Node>>(collector_, handle));
    finder_.addMatcher(matcher.bind(kNode), callbacks_.back().get());
  }

  void run(clang::ASTContext& context) { finder_.matchAST(context); }

 private:
  using MatchFinder = clang::ast_matchers::MatchFinder;
  static constexpr llvm::StringLiteral kNode = "node";

  template <class Node>
  class Callback : public MatchFinder::MatchCallback {
   public:
    Callback(UseCollector& collector, void (*handle)(UseCollector&, const Node&))
        : collector_(collector), handle_(handle) {}

    void run(const MatchFinder::MatchResult& result) override {
      handle_(collector_, *result.Nodes.getNodeAs<Node>(kNode));
    }

   private:
    UseCollector& collector_;
    void (*handle_)(UseCollector&, const Node&);
  };

  UseCollector& collector_;
  MatchFinder finder_;
  std::vector<std::unique_ptr<MatchFinder::MatchCallback>> callbacks_;
};

// One for each kind of use, each in a file of its own.
void match_calls(Finder& finder);
void match_constants(Finder& finder);
void match_constructions(Finder& finder);
void match_imports(Finder& finder);
void match_launches(Finder& finder);
void match_members(Finder& finder);
void match_operators(Finder& finder);
void match_types(Finder& finder);

}  // namespace opferry
