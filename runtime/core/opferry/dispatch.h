// Runs a lambda with `scalar_t` naming the C++ type of a dtype, and gives the lambda's value.
#pragma once

#include "opferry/dtype.h"
#include "opferry/error.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are cases, lambdas and names

#define OPFERRY_DISPATCH_SWITCH(type, name, ...)                                              \
  [&] {                                                                                       \
    const auto opferry_dtype = static_cast<::opferry::DataType>(type);                        \
    switch (opferry_dtype) {                                                                  \
      __VA_ARGS__                                                                             \
      default:                                                                                \
        throw ::opferry::NotImplementedError(::opferry::str(                                  \
            '"', name, "\" not implemented for '", ::opferry::toString(opferry_dtype), "'")); \
    }                                                                                         \
  }()

#define OPFERRY_DISPATCH_CASE_AS(type, alias, ...)                        \
  case type: {                                                            \
    using alias [[maybe_unused]] = ::opferry::ScalarTypeToCPPTypeT<type>; \
    return __VA_ARGS__();                                                 \
  }

#define OPFERRY_DISPATCH_CASE(type, ...) OPFERRY_DISPATCH_CASE_AS(type, scalar_t, __VA_ARGS__)

/// Names the type `index_t`, so that it can nest with the others.
#define OPFERRY_DISPATCH_INDEX_TYPES(type, name, ...)                                     \
  OPFERRY_DISPATCH_SWITCH(type, name,                                                     \
                          OPFERRY_DISPATCH_CASE_AS(::opferry::kInt, index_t, __VA_ARGS__) \
                              OPFERRY_DISPATCH_CASE_AS(::opferry::kLong, index_t, __VA_ARGS__))

// Sets of cases. A name that ends in AND takes further dtypes first.

#define OPFERRY_DISPATCH_CASE_FLOATING_TYPES(...)        \
  OPFERRY_DISPATCH_CASE(::opferry::kDouble, __VA_ARGS__) \
  OPFERRY_DISPATCH_CASE(::opferry::kFloat, __VA_ARGS__)
#define OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND(a, ...) \
  OPFERRY_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) OPFERRY_DISPATCH_CASE(a, __VA_ARGS__)
#define OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND2(a, b, ...) \
  OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND(a, __VA_ARGS__) OPFERRY_DISPATCH_CASE(b, __VA_ARGS__)
#define OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND3(a, b, c, ...) \
  OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND2(a, b, __VA_ARGS__) OPFERRY_DISPATCH_CASE(c, __VA_ARGS__)
#define OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND4(a, b, c, d, ...) \
  OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND3(a, b, c, __VA_ARGS__)  \
  OPFERRY_DISPATCH_CASE(d, __VA_ARGS__)
#define OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND5(a, b, c, d, e, ...) \
  OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND4(a, b, c, d, __VA_ARGS__)  \
  OPFERRY_DISPATCH_CASE(e, __VA_ARGS__)

#define OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND_HALF(...) \
  OPFERRY_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__)        \
  OPFERRY_DISPATCH_CASE(::opferry::kHalf, __VA_ARGS__)

#define OPFERRY_DISPATCH_CASE_REDUCED_FLOATING_TYPES(...) \
  OPFERRY_DISPATCH_CASE(::opferry::kHalf, __VA_ARGS__)    \
  OPFERRY_DISPATCH_CASE(::opferry::kBFloat16, __VA_ARGS__)

#define OPFERRY_DISPATCH_CASE_INTEGRAL_TYPES(...)       \
  OPFERRY_DISPATCH_CASE(::opferry::kByte, __VA_ARGS__)  \
  OPFERRY_DISPATCH_CASE(::opferry::kChar, __VA_ARGS__)  \
  OPFERRY_DISPATCH_CASE(::opferry::kShort, __VA_ARGS__) \
  OPFERRY_DISPATCH_CASE(::opferry::kInt, __VA_ARGS__)   \
  OPFERRY_DISPATCH_CASE(::opferry::kLong, __VA_ARGS__)
#define OPFERRY_DISPATCH_CASE_INTEGRAL_TYPES_AND(a, ...) \
  OPFERRY_DISPATCH_CASE_INTEGRAL_TYPES(__VA_ARGS__) OPFERRY_DISPATCH_CASE(a, __VA_ARGS__)

#define OPFERRY_DISPATCH_CASE_ALL_TYPES(...)        \
  OPFERRY_DISPATCH_CASE_INTEGRAL_TYPES(__VA_ARGS__) \
  OPFERRY_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__)
#define OPFERRY_DISPATCH_CASE_ALL_TYPES_AND(a, ...) \
  OPFERRY_DISPATCH_CASE_ALL_TYPES(__VA_ARGS__) OPFERRY_DISPATCH_CASE(a, __VA_ARGS__)
#define OPFERRY_DISPATCH_CASE_ALL_TYPES_AND2(a, b, ...) \
  OPFERRY_DISPATCH_CASE_ALL_TYPES_AND(a, __VA_ARGS__) OPFERRY_DISPATCH_CASE(b, __VA_ARGS__)
#define OPFERRY_DISPATCH_CASE_ALL_TYPES_AND3(a, b, c, ...) \
  OPFERRY_DISPATCH_CASE_ALL_TYPES_AND2(a, b, __VA_ARGS__) OPFERRY_DISPATCH_CASE(c, __VA_ARGS__)

#define OPFERRY_DISPATCH_CASE_COMPLEX_TYPES(...)                \
  OPFERRY_DISPATCH_CASE(::opferry::kComplexDouble, __VA_ARGS__) \
  OPFERRY_DISPATCH_CASE(::opferry::kComplexFloat, __VA_ARGS__)
#define OPFERRY_DISPATCH_CASE_COMPLEX_TYPES_AND(a, ...) \
  OPFERRY_DISPATCH_CASE_COMPLEX_TYPES(__VA_ARGS__) OPFERRY_DISPATCH_CASE(a, __VA_ARGS__)

#define OPFERRY_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES(...) \
  OPFERRY_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) OPFERRY_DISPATCH_CASE_COMPLEX_TYPES(__VA_ARGS__)
#define OPFERRY_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES_AND1(a, ...) \
  OPFERRY_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES(__VA_ARGS__)       \
  OPFERRY_DISPATCH_CASE(a, __VA_ARGS__)
#define OPFERRY_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES_AND2(a, b, ...) \
  OPFERRY_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES_AND1(a, __VA_ARGS__)  \
  OPFERRY_DISPATCH_CASE(b, __VA_ARGS__)
#define OPFERRY_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES_AND3(a, b, c, ...) \
  OPFERRY_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES_AND2(a, b, __VA_ARGS__)  \
  OPFERRY_DISPATCH_CASE(c, __VA_ARGS__)

#define OPFERRY_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX(...) \
  OPFERRY_DISPATCH_CASE_ALL_TYPES(__VA_ARGS__) OPFERRY_DISPATCH_CASE_COMPLEX_TYPES(__VA_ARGS__)
#define OPFERRY_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND(a, ...) \
  OPFERRY_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX(__VA_ARGS__) OPFERRY_DISPATCH_CASE(a, __VA_ARGS__)
#define OPFERRY_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND2(a, b, ...) \
  OPFERRY_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND(a, __VA_ARGS__)   \
  OPFERRY_DISPATCH_CASE(b, __VA_ARGS__)
#define OPFERRY_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND3(a, b, c, ...) \
  OPFERRY_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND2(a, b, __VA_ARGS__)  \
  OPFERRY_DISPATCH_CASE(c, __VA_ARGS__)
#define OPFERRY_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND4(a, b, c, d, ...) \
  OPFERRY_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND3(a, b, c, __VA_ARGS__)  \
  OPFERRY_DISPATCH_CASE(d, __VA_ARGS__)

// A switch over each set.

#define OPFERRY_DISPATCH_FLOATING_TYPES(type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name, OPFERRY_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__))
#define OPFERRY_DISPATCH_FLOATING_TYPES_AND(a, type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name, OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND(a, __VA_ARGS__))
#define OPFERRY_DISPATCH_FLOATING_TYPES_AND2(a, b, type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name, OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND2(a, b, __VA_ARGS__))
#define OPFERRY_DISPATCH_FLOATING_TYPES_AND3(a, b, c, type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name,                                  \
                          OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND3(a, b, c, __VA_ARGS__))
#define OPFERRY_DISPATCH_FLOATING_TYPES_AND4(a, b, c, d, type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name,                                     \
                          OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND4(a, b, c, d, __VA_ARGS__))
#define OPFERRY_DISPATCH_FLOATING_TYPES_AND5(a, b, c, d, e, type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name,                                        \
                          OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND5(a, b, c, d, e, __VA_ARGS__))

#define OPFERRY_DISPATCH_FLOATING_TYPES_AND_HALF(type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name, OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND_HALF(__VA_ARGS__))

#define OPFERRY_DISPATCH_REDUCED_FLOATING_TYPES(type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name, OPFERRY_DISPATCH_CASE_REDUCED_FLOATING_TYPES(__VA_ARGS__))

#define OPFERRY_DISPATCH_INTEGRAL_TYPES(type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name, OPFERRY_DISPATCH_CASE_INTEGRAL_TYPES(__VA_ARGS__))
#define OPFERRY_DISPATCH_INTEGRAL_TYPES_AND(a, type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name, OPFERRY_DISPATCH_CASE_INTEGRAL_TYPES_AND(a, __VA_ARGS__))

#define OPFERRY_DISPATCH_ALL_TYPES(type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name, OPFERRY_DISPATCH_CASE_ALL_TYPES(__VA_ARGS__))
#define OPFERRY_DISPATCH_ALL_TYPES_AND(a, type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name, OPFERRY_DISPATCH_CASE_ALL_TYPES_AND(a, __VA_ARGS__))
#define OPFERRY_DISPATCH_ALL_TYPES_AND2(a, b, type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name, OPFERRY_DISPATCH_CASE_ALL_TYPES_AND2(a, b, __VA_ARGS__))
#define OPFERRY_DISPATCH_ALL_TYPES_AND3(a, b, c, type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name, OPFERRY_DISPATCH_CASE_ALL_TYPES_AND3(a, b, c, __VA_ARGS__))

#define OPFERRY_DISPATCH_COMPLEX_TYPES(type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name, OPFERRY_DISPATCH_CASE_COMPLEX_TYPES(__VA_ARGS__))
#define OPFERRY_DISPATCH_COMPLEX_TYPES_AND(a, type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name, OPFERRY_DISPATCH_CASE_COMPLEX_TYPES_AND(a, __VA_ARGS__))

#define OPFERRY_DISPATCH_FLOATING_AND_COMPLEX_TYPES(type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name, OPFERRY_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES(__VA_ARGS__))
#define OPFERRY_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND1(a, type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name,                                        \
                          OPFERRY_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES_AND1(a, __VA_ARGS__))
#define OPFERRY_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND2(a, b, type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(                                                      \
      type, name, OPFERRY_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES_AND2(a, b, __VA_ARGS__))
#define OPFERRY_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND3(a, b, c, type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(                                                         \
      type, name, OPFERRY_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES_AND3(a, b, c, __VA_ARGS__))

#define OPFERRY_DISPATCH_ALL_TYPES_AND_COMPLEX(type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name, OPFERRY_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX(__VA_ARGS__))
#define OPFERRY_DISPATCH_ALL_TYPES_AND_COMPLEX_AND(a, type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name,                                  \
                          OPFERRY_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND(a, __VA_ARGS__))
#define OPFERRY_DISPATCH_ALL_TYPES_AND_COMPLEX_AND2(a, b, type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name,                                      \
                          OPFERRY_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND2(a, b, __VA_ARGS__))
#define OPFERRY_DISPATCH_ALL_TYPES_AND_COMPLEX_AND3(a, b, c, type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(type, name,                                         \
                          OPFERRY_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND3(a, b, c, __VA_ARGS__))
#define OPFERRY_DISPATCH_ALL_TYPES_AND_COMPLEX_AND4(a, b, c, d, type, name, ...) \
  OPFERRY_DISPATCH_SWITCH(                                                       \
      type, name, OPFERRY_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND4(a, b, c, d, __VA_ARGS__))

// NOLINTEND(bugprone-macro-parentheses)
