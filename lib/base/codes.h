#pragma once

// Kept in one list, since each is a promise to the programs that read reports.

/// The `code` of a finding. Programs rely on these; docs/cli.md explains each.
namespace opferry::codes {

inline constexpr const char* kConverted = "converted";
inline constexpr const char* kPortedByHand = "ported-by-hand";
inline constexpr const char* kCaveat = "caveat";
inline constexpr const char* kUnexpandedMacro = "unexpanded-macro";
inline constexpr const char* kImplicitAutograd = "implicit-autograd";

inline constexpr const char* kNoRule = "no-rule";
inline constexpr const char* kNoOverload = "no-overload";
inline constexpr const char* kUnsupportedApi = "unsupported-api";
inline constexpr const char* kSplitByMacro = "split-by-macro";
inline constexpr const char* kSideEffect = "side-effect";
inline constexpr const char* kConflict = "conflict";
inline constexpr const char* kMarked = "marked";

inline constexpr const char* kParseError = "parse-error";
inline constexpr const char* kMissingHeader = "missing-header";
inline constexpr const char* kNoCuda = "no-cuda";
inline constexpr const char* kOutsideProject = "outside-project";
inline constexpr const char* kInactiveBranch = "inactive-branch";
inline constexpr const char* kUninstantiated = "uninstantiated-template";
inline constexpr const char* kUnresolvedName = "unresolved-name";
inline constexpr const char* kLimit = "limit";
inline constexpr const char* kEncoding = "encoding";
inline constexpr const char* kCrash = "crash";
inline constexpr const char* kTimeout = "timeout";
inline constexpr const char* kDoesNotCompile = "does-not-compile";
inline constexpr const char* kBuildScript = "build-script";
inline constexpr const char* kMergeConflict = "merge-conflict";
inline constexpr const char* kUnknownOrigin = "unknown-origin";

}  // namespace opferry::codes
