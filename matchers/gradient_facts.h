#pragma once

/// Facts of the first operand of a call through which PyTorch may pass a gradient back.
namespace opferry::facts {

/// The gradient comes from, or goes to, an autograd function or operator that the code calls.
inline constexpr const char* kRecorded = "recorded";
/// The gradient would come from whoever called the function, if anyone wanted one.
inline constexpr const char* kDifferentiable = "differentiable";

}  // namespace opferry::facts
