#include "matchers/operands.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeOrdering.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/Regex.h>

#include "matchers/effects.h"

namespace opferry {
namespace {

bool is_braced_list(const clang::Expr& expression) {
  if (const auto* construction = llvm::dyn_cast<clang::CXXConstructExpr>(&expression)) {
    return construction->isListInitialization() &&
           !llvm::isa<clang::CXXTemporaryObjectExpr>(construction);
  }
  return llvm::isa<clang::InitListExpr, clang::CXXStdInitializerListExpr>(expression);
}

bool is_postfix(const clang::Expr& expression) {
  if (const auto* call = llvm::dyn_cast<clang::CXXOperatorCallExpr>(&expression)) {
    return llvm::is_contained({clang::OO_Call, clang::OO_Subscript, clang::OO_Arrow},
                              call->getOperator());
  }
  return !llvm::isa<clang::BinaryOperator, clang::UnaryOperator, clang::CStyleCastExpr,
                    clang::AbstractConditionalOperator, clang::CXXRewrittenBinaryOperator,
                    clang::CXXNewExpr, clang::CXXThrowExpr>(expression);
}

/// `Work`, for `intrusive_ptr<Work>`.
const clang::NamedDecl* first_class_argument(const clang::NamedDecl* declaration) {
  const auto* instance =
      llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(declaration);
  if (instance == nullptr) return nullptr;
  const clang::TemplateArgument& first = instance->getTemplateArgs()[0];
  return first.getKind() == clang::TemplateArgument::Type ? class_of(first.getAsType()) : nullptr;
}

/// The types that `type` is made of: a function's parameters and result, a lambda's function, what
/// a pointer leads to, and a template's arguments.
std::vector<clang::QualType> parts_of(clang::QualType type) {
  if (!type->getPointeeType().isNull()) return {type->getPointeeType()};
  std::vector<clang::QualType> parts;
  if (const auto* function = type->getAs<clang::FunctionProtoType>()) {
    parts = function->getParamTypes();
    parts.push_back(function->getReturnType());
  }
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record != nullptr && record->isLambda()) return {record->getLambdaCallOperator()->getType()};
  if (const auto* instance =
          llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(record)) {
    for (const clang::TemplateArgument& each : instance->getTemplateArgs().asArray()) {
      const bool is_pack = each.getKind() == clang::TemplateArgument::Pack;
      for (const clang::TemplateArgument& argument : is_pack ? each.pack_elements() : each) {
        if (argument.getKind() == clang::TemplateArgument::Type)
          parts.push_back(argument.getAsType());
      }
    }
  }
  return parts;
}

/// Through these a rule can tell what a kernel takes, however the kernel is wrapped.
void add_mentioned_pointers(clang::QualType type, std::vector<std::string>& facts) {
  llvm::SmallSetVector<clang::QualType, 8> types;
  types.insert(type.getCanonicalType());
  for (std::size_t i = 0; i < types.size(); ++i) {
    const clang::NamedDecl* named = class_of(types[i]);
    const clang::NamedDecl* held = first_class_argument(named);
    if (held != nullptr && named->getName() == "intrusive_ptr")
      facts.push_back("mentions intrusive_ptr<" + held->getNameAsString() + '>');
    for (const clang::QualType part : parts_of(types[i])) types.insert(part.getCanonicalType());
  }
}

void add_type_facts(clang::QualType type, std::vector<std::string>& facts) {
  if (type.isNull()) return;
  const clang::NamedDecl* named = class_of(type);
  const clang::Type* pointee = type->getPointeeOrArrayElementType();
  const bool is_indirect = type->isPointerType() || type->isArrayType();
  if (named != nullptr) {
    facts.push_back(named->getNameAsString());
    if (facts.back().starts_with("basic_string")) facts.emplace_back("string");
  }
  if (const clang::NamedDecl* held = first_class_argument(named))
    facts.push_back(named->getNameAsString() + '<' + held->getNameAsString() + '>');
  add_mentioned_pointers(type, facts);
  if (type->isBooleanType()) {
    facts.emplace_back("bool");
  } else if (type->isIntegralOrUnscopedEnumerationType()) {
    facts.emplace_back("integer");
  }
  if (type->isRealFloatingType()) facts.emplace_back("floating");
  if (is_indirect && pointee->isCharType()) facts.emplace_back("string");
  if (is_indirect || type->isNullPtrType()) facts.emplace_back("pointer");
}

/// The value of a literal or named constant. Other constants may differ among instantiations.
std::optional<std::int64_t> constant_value(const clang::Expr& expression) {
  const clang::Expr* bare = expression.IgnoreParenCasts();
  if (llvm::isa<clang::CXXNullPtrLiteralExpr, clang::GNUNullExpr>(bare)) return 0;
  if (const auto* flag = llvm::dyn_cast<clang::CXXBoolLiteralExpr>(bare)) return flag->getValue();
  if (const auto* number = llvm::dyn_cast<clang::IntegerLiteral>(bare)) {
    return number->getValue().tryZExtValue();
  }
  if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(bare)) {
    const auto value = constant_value(*unary->getSubExpr());
    return value && unary->getOpcode() == clang::UO_Minus ? std::optional(-*value) : std::nullopt;
  }
  const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(bare);
  if (reference == nullptr || reference->isValueDependent()) return std::nullopt;
  clang::Expr::EvalResult result;
  if (!reference->EvaluateAsInt(result, reference->getDecl()->getASTContext())) return std::nullopt;
  return result.Val.getInt().tryExtValue();
}

Operand omitted_operand() { return {.span = std::nullopt, .facts = {"omitted"}, .written = false}; }

}  // namespace

Expressions arguments_of(const clang::CallExpr& call) {
  return {call.getArgs(), call.getNumArgs()};
}

const clang::Expr& as_written(const clang::Expr& expression) {
  const clang::Expr* current = expression.IgnoreImplicit();
  const auto* construction = llvm::dyn_cast<clang::CXXConstructExpr>(current);
  if (construction != nullptr && construction->getNumArgs() > 0 &&
      construction->getParenOrBraceRange().isInvalid()) {
    return as_written(*construction->getArg(0));
  }
  const auto* call = llvm::dyn_cast<clang::CXXMemberCallExpr>(current);
  if (call != nullptr && llvm::isa_and_nonnull<clang::CXXConversionDecl>(call->getMethodDecl()) &&
      call->getSourceRange() == call->getImplicitObjectArgument()->getSourceRange()) {
    return as_written(*call->getImplicitObjectArgument());
  }
  return *current;
}

Operand describe_operand(UseCollector& collector, const Spelling& spelling,
                         const clang::Expr& expression) {
  if (expression.isDefaultArgument()) return omitted_operand();
  const clang::Expr& written = as_written(expression);
  Operand operand = {.span = spelling.span(written.getSourceRange()),
                     .facts = {"given", written.isLValue() ? "lvalue" : "rvalue"},
                     .is_postfix = is_postfix(written),
                     .has_side_effects = collector.effects_of(written).writes()};
  if (is_braced_list(written)) {
    operand.facts.emplace_back("list");
  } else {
    add_type_facts(written.getType(), operand.facts);
  }
  if (const auto value = constant_value(written)) {
    operand.facts.push_back("= " + std::to_string(*value));
  }
  return operand;
}

void describe_arguments(UseCollector& collector, UseDraft& draft, Expressions arguments,
                        const clang::FunctionDecl* overload, unsigned first_parameter) {
  Use& use = draft.use;
  for (const clang::Expr* argument : arguments) {
    use.arguments.push_back(describe_operand(collector, draft.spelling, *argument));
  }
  if (overload == nullptr) return;
  if (const clang::FunctionDecl* pattern = overload->getTemplateInstantiationPattern(false)) {
    overload = pattern;  // Rules name `T`, not each type that it stands for.
  }
  for (const clang::ParmVarDecl* parameter : overload->parameters().drop_front(first_parameter)) {
    use.parameter_types.push_back(overload_spelling(parameter->getType(), collector.language()));
  }
  // A call that is not yet resolved has no default arguments filled in.
  while (use.arguments.size() < use.parameter_types.size()) {
    use.arguments.push_back(omitted_operand());
  }
}

void locate_call(UseCollector& collector, UseDraft& draft, const clang::CallExpr& call,
                 clang::SourceRange angles) {
  Use& use = draft.use;
  use.has_template_arguments = angles.isValid();
  if (angles.isValid()) {
    use.template_arguments = draft.spelling.between(angles.getBegin(), angles.getEnd());
    if (!use.template_arguments) return;
  }
  if (!draft.spelling.is_beside(call.getRParenLoc())) return;
  const std::optional<Span> extent = draft.spelling.span(call.getSourceRange());
  if (!extent) return;

  // Clang does not record the opening parenthesis.
  const clang::SourceManager& sources = collector.sources();
  const clang::FileID file = sources.getFileID(draft.spelling.written_at());
  const llvm::StringRef text = sources.getBufferData(file);
  const std::uint32_t callee_end =
      use.template_arguments ? use.template_arguments->end + 1 : use.name.end;
  clang::Lexer lexer(sources.getLocForStartOfFile(file), collector.language(), text.begin(),
                     text.begin() + callee_end, text.end());
  clang::Token open;
  lexer.LexFromRawLexer(open);
  if (open.isNot(clang::tok::l_paren)) return;
  use.argument_list = Span{sources.getFileOffset(open.getEndLoc()), extent->end - 1};
  use.extent = extent;
}

bool order_matters(UseCollector& collector, const clang::Expr& first, Expressions others) {
  const Effects& effects = collector.effects_of(first);
  return llvm::any_of(others, [&](const clang::Expr* other) {
    return effects.conflicts_with(collector.effects_of(*other));
  });
}

std::vector<const clang::NamedDecl*> viable_overloads(
    llvm::ArrayRef<const clang::NamedDecl*> candidates, unsigned argument_count) {
  std::vector<const clang::NamedDecl*> viable;
  for (const clang::NamedDecl* candidate : candidates) {
    const clang::FunctionDecl* function = candidate->getUnderlyingDecl()->getAsFunction();
    if (function == nullptr || argument_count < function->getMinRequiredArguments()) continue;
    const bool takes_any =
        function->isVariadic() ||
        (!function->param_empty() && function->parameters().back()->isParameterPack());
    if (takes_any || argument_count <= function->getNumParams()) viable.push_back(candidate);
  }
  return viable;
}

std::string overload_spelling(clang::QualType type, const clang::LangOptions& language) {
  static const llvm::Regex kNoise("(const |typename |[A-Za-z0-9_]*::| ?&+)");
  clang::PrintingPolicy policy(language);
  policy.SuppressTagKeyword = true;
  std::string text = type.getAsString(policy);
  while (kNoise.match(text)) text = kNoise.sub("", text);
  return text;
}

}  // namespace opferry
