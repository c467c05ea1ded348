// Dispatch over a list of dtypes, and over the sets that are too rare for dispatch.h.
#pragma once

#include "opferry/dispatch.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists, lambdas and names

/// Keeps a lambda or a list that holds commas in one piece as a macro's argument.
#define OPFERRY_WRAP(...) __VA_ARGS__

#define OPFERRY_FLOATING_TYPES ::opferry::kDouble, ::opferry::kFloat
#define OPFERRY_FLOAT8_TYPES ::opferry::kFloat8_e5m2, ::opferry::kFloat8_e4m3fn
#define OPFERRY_COMPLEX_TYPES ::opferry::kComplexDouble, ::opferry::kComplexFloat
#define OPFERRY_INTEGRAL_TYPES \
  ::opferry::kByte, ::opferry::kChar, ::opferry::kInt, ::opferry::kLong, ::opferry::kShort
#define OPFERRY_BAREBONES_UNSIGNED_TYPES ::opferry::kUInt16, ::opferry::kUInt32, ::opferry::kUInt64
#define OPFERRY_INTEGRAL_TYPES_V2 OPFERRY_INTEGRAL_TYPES, OPFERRY_BAREBONES_UNSIGNED_TYPES
#define OPFERRY_ALL_TYPES OPFERRY_INTEGRAL_TYPES, OPFERRY_FLOATING_TYPES
#define OPFERRY_ALL_TYPES_AND_COMPLEX OPFERRY_ALL_TYPES, OPFERRY_COMPLEX_TYPES

// One case for each of up to 17 dtypes, which is all that there are.
#define OPFERRY_DETAIL_CASES1(f, a) OPFERRY_DISPATCH_CASE(a, f)
#define OPFERRY_DETAIL_CASES2(f, a, ...) \
  OPFERRY_DISPATCH_CASE(a, f) OPFERRY_DETAIL_CASES1(f, __VA_ARGS__)
#define OPFERRY_DETAIL_CASES3(f, a, ...) \
  OPFERRY_DISPATCH_CASE(a, f) OPFERRY_DETAIL_CASES2(f, __VA_ARGS__)
#define OPFERRY_DETAIL_CASES4(f, a, ...) \
  OPFERRY_DISPATCH_CASE(a, f) OPFERRY_DETAIL_CASES3(f, __VA_ARGS__)
#define OPFERRY_DETAIL_CASES5(f, a, ...) \
  OPFERRY_DISPATCH_CASE(a, f) OPFERRY_DETAIL_CASES4(f, __VA_ARGS__)
#define OPFERRY_DETAIL_CASES6(f, a, ...) \
  OPFERRY_DISPATCH_CASE(a, f) OPFERRY_DETAIL_CASES5(f, __VA_ARGS__)
#define OPFERRY_DETAIL_CASES7(f, a, ...) \
  OPFERRY_DISPATCH_CASE(a, f) OPFERRY_DETAIL_CASES6(f, __VA_ARGS__)
#define OPFERRY_DETAIL_CASES8(f, a, ...) \
  OPFERRY_DISPATCH_CASE(a, f) OPFERRY_DETAIL_CASES7(f, __VA_ARGS__)
#define OPFERRY_DETAIL_CASES9(f, a, ...) \
  OPFERRY_DISPATCH_CASE(a, f) OPFERRY_DETAIL_CASES8(f, __VA_ARGS__)
#define OPFERRY_DETAIL_CASES10(f, a, ...) \
  OPFERRY_DISPATCH_CASE(a, f) OPFERRY_DETAIL_CASES9(f, __VA_ARGS__)
#define OPFERRY_DETAIL_CASES11(f, a, ...) \
  OPFERRY_DISPATCH_CASE(a, f) OPFERRY_DETAIL_CASES10(f, __VA_ARGS__)
#define OPFERRY_DETAIL_CASES12(f, a, ...) \
  OPFERRY_DISPATCH_CASE(a, f) OPFERRY_DETAIL_CASES11(f, __VA_ARGS__)
#define OPFERRY_DETAIL_CASES13(f, a, ...) \
  OPFERRY_DISPATCH_CASE(a, f) OPFERRY_DETAIL_CASES12(f, __VA_ARGS__)
#define OPFERRY_DETAIL_CASES14(f, a, ...) \
  OPFERRY_DISPATCH_CASE(a, f) OPFERRY_DETAIL_CASES13(f, __VA_ARGS__)
#define OPFERRY_DETAIL_CASES15(f, a, ...) \
  OPFERRY_DISPATCH_CASE(a, f) OPFERRY_DETAIL_CASES14(f, __VA_ARGS__)
#define OPFERRY_DETAIL_CASES16(f, a, ...) \
  OPFERRY_DISPATCH_CASE(a, f) OPFERRY_DETAIL_CASES15(f, __VA_ARGS__)
#define OPFERRY_DETAIL_CASES17(f, a, ...) \
  OPFERRY_DISPATCH_CASE(a, f) OPFERRY_DETAIL_CASES16(f, __VA_ARGS__)
#define OPFERRY_DETAIL_18TH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, count, ...) count
#define OPFERRY_DETAIL_COUNT(...) \
  OPFERRY_DETAIL_18TH(__VA_ARGS__, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)

#define OPFERRY_DISPATCH_V2(type, name, body, ...)                                         \
  OPFERRY_DISPATCH_SWITCH(                                                                 \
      type, name,                                                                          \
      OPFERRY_CONCATENATE(OPFERRY_DETAIL_CASES, OPFERRY_DETAIL_COUNT(__VA_ARGS__))((body), \
                                                                                   __VA_ARGS__))

#define OPFERRY_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND4(a, b, c, d, type, name, ...)              \
  OPFERRY_DISPATCH_V2(type, name, (__VA_ARGS__), OPFERRY_FLOATING_TYPES, OPFERRY_COMPLEX_TYPES, a, \
                      b, c, d)
#define OPFERRY_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND5(a, b, c, d, e, type, name, ...)           \
  OPFERRY_DISPATCH_V2(type, name, (__VA_ARGS__), OPFERRY_FLOATING_TYPES, OPFERRY_COMPLEX_TYPES, a, \
                      b, c, d, e)
#define OPFERRY_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND6(a, b, c, d, e, f, type, name, ...)        \
  OPFERRY_DISPATCH_V2(type, name, (__VA_ARGS__), OPFERRY_FLOATING_TYPES, OPFERRY_COMPLEX_TYPES, a, \
                      b, c, d, e, f)

#define OPFERRY_DISPATCH_ALL_TYPES_AND_COMPLEX_AND5(a, b, c, d, e, type, name, ...) \
  OPFERRY_DISPATCH_V2(type, name, (__VA_ARGS__), OPFERRY_ALL_TYPES_AND_COMPLEX, a, b, c, d, e)
#define OPFERRY_DISPATCH_ALL_TYPES_AND_COMPLEX_AND6(a, b, c, d, e, f, type, name, ...) \
  OPFERRY_DISPATCH_V2(type, name, (__VA_ARGS__), OPFERRY_ALL_TYPES_AND_COMPLEX, a, b, c, d, e, f)
#define OPFERRY_DISPATCH_ALL_TYPES_AND_COMPLEX_AND7(a, b, c, d, e, f, g, type, name, ...) \
  OPFERRY_DISPATCH_V2(type, name, (__VA_ARGS__), OPFERRY_ALL_TYPES_AND_COMPLEX, a, b, c, d, e, f, g)
#define OPFERRY_DISPATCH_ALL_TYPES_AND_COMPLEX_AND8(a, b, c, d, e, f, g, h, type, name, ...)      \
  OPFERRY_DISPATCH_V2(type, name, (__VA_ARGS__), OPFERRY_ALL_TYPES_AND_COMPLEX, a, b, c, d, e, f, \
                      g, h)

// NOLINTEND(bugprone-macro-parentheses)
