# Each set of dtypes as cases, for use inside AT_DISPATCH_SWITCH.
version: 1
rules:
  - id: dispatch.case_floating_types
    macro: AT_DISPATCH_CASE_FLOATING_TYPES
    to: OPFERRY_DISPATCH_CASE_FLOATING_TYPES
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(at::kDouble, "f",
                           AT_DISPATCH_CASE_FLOATING_TYPES([] { return sizeof(scalar_t); }))

  - id: dispatch.case_floating_types_and
    macro: AT_DISPATCH_CASE_FLOATING_TYPES_AND
    to: OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(at::kHalf, "f", AT_DISPATCH_CASE_FLOATING_TYPES_AND(at::kHalf, [] {
                             return sizeof(scalar_t);
                           }))

  - id: dispatch.case_floating_types_and2
    macro: AT_DISPATCH_CASE_FLOATING_TYPES_AND2
    to: OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND2
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(at::kBFloat16, "f",
                           AT_DISPATCH_CASE_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16,
                                                                [] { return sizeof(scalar_t); }))

  - id: dispatch.case_floating_types_and3
    macro: AT_DISPATCH_CASE_FLOATING_TYPES_AND3
    to: OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND3
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(at::kBool, "f",
                           AT_DISPATCH_CASE_FLOATING_TYPES_AND3(at::kHalf, at::kBFloat16, at::kBool,
                                                                [] { return sizeof(scalar_t); }))

  - id: dispatch.case_floating_types_and4
    macro: AT_DISPATCH_CASE_FLOATING_TYPES_AND4
    to: OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND4
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(
            at::kUInt16, "f",
            AT_DISPATCH_CASE_FLOATING_TYPES_AND4(at::kHalf, at::kBFloat16, at::kBool, at::kUInt16,
                                                 [] { return sizeof(scalar_t); }))

  - id: dispatch.case_floating_types_and5
    macro: AT_DISPATCH_CASE_FLOATING_TYPES_AND5
    to: OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND5
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(
            at::kUInt32, "f",
            AT_DISPATCH_CASE_FLOATING_TYPES_AND5(at::kHalf, at::kBFloat16, at::kBool, at::kUInt16,
                                                 at::kUInt32, [] { return sizeof(scalar_t); }))

  - id: dispatch.case_floating_types_and_half
    macro: AT_DISPATCH_CASE_FLOATING_TYPES_AND_HALF
    to: OPFERRY_DISPATCH_CASE_FLOATING_TYPES_AND_HALF
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(at::kHalf, "f", AT_DISPATCH_CASE_FLOATING_TYPES_AND_HALF([] {
                             return sizeof(scalar_t);
                           }))

  - id: dispatch.case_reduced_floating_types
    macro: AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES
    to: OPFERRY_DISPATCH_CASE_REDUCED_FLOATING_TYPES
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(at::kBFloat16, "f",
                           AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES([] { return sizeof(scalar_t); }))

  - id: dispatch.case_integral_types
    macro: AT_DISPATCH_CASE_INTEGRAL_TYPES
    to: OPFERRY_DISPATCH_CASE_INTEGRAL_TYPES
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(at::kShort, "f",
                           AT_DISPATCH_CASE_INTEGRAL_TYPES([] { return sizeof(scalar_t); }))

  - id: dispatch.case_integral_types_and
    macro: AT_DISPATCH_CASE_INTEGRAL_TYPES_AND
    to: OPFERRY_DISPATCH_CASE_INTEGRAL_TYPES_AND
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(at::kHalf, "f", AT_DISPATCH_CASE_INTEGRAL_TYPES_AND(at::kHalf, [] {
                             return sizeof(scalar_t);
                           }))

  - id: dispatch.case_all_types
    macro: AT_DISPATCH_CASE_ALL_TYPES
    to: OPFERRY_DISPATCH_CASE_ALL_TYPES
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(at::kByte, "f",
                           AT_DISPATCH_CASE_ALL_TYPES([] { return sizeof(scalar_t); }))

  - id: dispatch.case_all_types_and
    macro: AT_DISPATCH_CASE_ALL_TYPES_AND
    to: OPFERRY_DISPATCH_CASE_ALL_TYPES_AND
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(at::kHalf, "f", AT_DISPATCH_CASE_ALL_TYPES_AND(at::kHalf, [] {
                             return sizeof(scalar_t);
                           }))

  - id: dispatch.case_all_types_and2
    macro: AT_DISPATCH_CASE_ALL_TYPES_AND2
    to: OPFERRY_DISPATCH_CASE_ALL_TYPES_AND2
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(at::kBFloat16, "f",
                           AT_DISPATCH_CASE_ALL_TYPES_AND2(at::kHalf, at::kBFloat16,
                                                           [] { return sizeof(scalar_t); }))

  - id: dispatch.case_all_types_and3
    macro: AT_DISPATCH_CASE_ALL_TYPES_AND3
    to: OPFERRY_DISPATCH_CASE_ALL_TYPES_AND3
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(at::kBool, "f",
                           AT_DISPATCH_CASE_ALL_TYPES_AND3(at::kHalf, at::kBFloat16, at::kBool,
                                                           [] { return sizeof(scalar_t); }))

  - id: dispatch.case_complex_types
    macro: AT_DISPATCH_CASE_COMPLEX_TYPES
    to: OPFERRY_DISPATCH_CASE_COMPLEX_TYPES
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(at::kComplexFloat, "f",
                           AT_DISPATCH_CASE_COMPLEX_TYPES([] { return sizeof(scalar_t); }))

  - id: dispatch.case_complex_types_and
    macro: AT_DISPATCH_CASE_COMPLEX_TYPES_AND
    to: OPFERRY_DISPATCH_CASE_COMPLEX_TYPES_AND
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(at::kHalf, "f", AT_DISPATCH_CASE_COMPLEX_TYPES_AND(at::kHalf, [] {
                             return sizeof(scalar_t);
                           }))

  - id: dispatch.case_floating_and_complex_types
    macro: AT_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES
    to: OPFERRY_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(at::kComplexFloat, "f", AT_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES([] {
                             return sizeof(scalar_t);
                           }))

  - id: dispatch.case_floating_and_complex_types_and1
    macro: AT_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES_AND1
    to: OPFERRY_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES_AND1
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(at::kHalf, "f",
                           AT_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES_AND1(
                               at::kHalf, [] { return sizeof(scalar_t); }))

  - id: dispatch.case_floating_and_complex_types_and2
    macro: AT_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES_AND2
    to: OPFERRY_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES_AND2
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(at::kBFloat16, "f",
                           AT_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES_AND2(
                               at::kHalf, at::kBFloat16, [] { return sizeof(scalar_t); }))

  - id: dispatch.case_floating_and_complex_types_and3
    macro: AT_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES_AND3
    to: OPFERRY_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES_AND3
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(
            at::kBool, "f",
            AT_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES_AND3(at::kHalf, at::kBFloat16, at::kBool,
                                                             [] { return sizeof(scalar_t); }))

  - id: dispatch.case_all_types_and_complex
    macro: AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX
    to: OPFERRY_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(at::kComplexFloat, "f",
                           AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX([] { return sizeof(scalar_t); }))

  - id: dispatch.case_all_types_and_complex_and
    macro: AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND
    to: OPFERRY_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(at::kHalf, "f", AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND(at::kHalf, [] {
                             return sizeof(scalar_t);
                           }))

  - id: dispatch.case_all_types_and_complex_and2
    macro: AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND2
    to: OPFERRY_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND2
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(at::kBFloat16, "f",
                           AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND2(
                               at::kHalf, at::kBFloat16, [] { return sizeof(scalar_t); }))

  - id: dispatch.case_all_types_and_complex_and3
    macro: AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND3
    to: OPFERRY_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND3
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(
            at::kBool, "f",
            AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND3(at::kHalf, at::kBFloat16, at::kBool,
                                                        [] { return sizeof(scalar_t); }))

  - id: dispatch.case_all_types_and_complex_and4
    macro: AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND4
    to: OPFERRY_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND4
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(
            at::kUInt16, "f",
            AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX_AND4(
                at::kHalf, at::kBFloat16, at::kBool, at::kUInt16, [] { return sizeof(scalar_t); }))
