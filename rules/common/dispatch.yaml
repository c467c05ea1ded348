# The dispatch macros: a switch over each set of dtypes.
version: 1
rules:
  - id: dispatch.switch
    macro: AT_DISPATCH_SWITCH
    to: OPFERRY_DISPATCH_SWITCH
    include: opferry/tensor.h
    examples:
      - AT_DISPATCH_SWITCH(xi.scalar_type(), "f", AT_DISPATCH_CASE(at::kInt, [&] { return 1; }))
      - |
        {
          int calls = 0;
          AT_DISPATCH_SWITCH((++calls, at::kInt), "f", AT_DISPATCH_CASE(at::kInt, [] {}));
          return calls;
        }
      - AT_DISPATCH_SWITCH(x.scalar_type(), "f", AT_DISPATCH_CASE(at::kInt, [&] { return 1; }))

  - id: dispatch.case
    macro: AT_DISPATCH_CASE
    to: OPFERRY_DISPATCH_CASE
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(xs.scalar_type(), "f", AT_DISPATCH_CASE(at::kInt, [] {
                             return size_t{0};
                           }) AT_DISPATCH_CASE(at::kShort, [] { return sizeof(scalar_t); }))

  - id: dispatch.case_as
    macro: AT_PRIVATE_CASE_TYPE_USING_HINT
    to: OPFERRY_DISPATCH_CASE_AS
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_SWITCH(
            xd.scalar_type(), "f",
            AT_PRIVATE_CASE_TYPE_USING_HINT(at::kDouble, T, [] { return sizeof(T); }))

  - id: dispatch.index_types
    macro: AT_DISPATCH_INDEX_TYPES
    to: OPFERRY_DISPATCH_INDEX_TYPES
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "f", [&] {
          return AT_DISPATCH_INDEX_TYPES(idx.scalar_type(), "g",
                                         [&] { return sizeof(scalar_t) * 10 + sizeof(index_t); });
        })
      - AT_DISPATCH_INDEX_TYPES(xs.scalar_type(), "f", [] { return sizeof(index_t); })

  - id: dispatch.floating_types
    macro: AT_DISPATCH_FLOATING_TYPES
    to: OPFERRY_DISPATCH_FLOATING_TYPES
    include: opferry/tensor.h
    examples:
      - AT_DISPATCH_FLOATING_TYPES(at::kDouble, "f", [] { return sizeof(scalar_t); })
      - AT_DISPATCH_FLOATING_TYPES(at::kHalf, "f", [] { return sizeof(scalar_t); })
      - |
        {
          AT_DISPATCH_FLOATING_TYPES(xd.scalar_type(), "f",
                                     ([&] { xd.data_ptr<scalar_t>()[0] = 1; }));
          return xd;
        }

  - id: dispatch.floating_types_and
    macro: AT_DISPATCH_FLOATING_TYPES_AND
    to: OPFERRY_DISPATCH_FLOATING_TYPES_AND
    include: opferry/tensor.h
    examples:
      - AT_DISPATCH_FLOATING_TYPES_AND(at::kHalf, at::kHalf, "f", [] { return sizeof(scalar_t); })

  - id: dispatch.floating_types_and2
    macro: AT_DISPATCH_FLOATING_TYPES_AND2
    to: OPFERRY_DISPATCH_FLOATING_TYPES_AND2
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, at::kBFloat16, "f",
                                        [] { return sizeof(scalar_t); })
      - |
        {
          AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, xb.scalar_type(), "f", [&] {
            scalar_t sum = 0;
            auto a = xb.accessor<scalar_t, 2>();
            for (int i = 0; i < 4; ++i) sum += a[0][i] * 3;
            a[1][0] = sum;
          });
          return xb;
        }

  - id: dispatch.floating_types_and3
    macro: AT_DISPATCH_FLOATING_TYPES_AND3
    to: OPFERRY_DISPATCH_FLOATING_TYPES_AND3
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_FLOATING_TYPES_AND3(at::kHalf, at::kBFloat16, at::kBool, at::kBool, "f",
                                        [] { return sizeof(scalar_t); })

  - id: dispatch.floating_types_and4
    macro: AT_DISPATCH_FLOATING_TYPES_AND4
    to: OPFERRY_DISPATCH_FLOATING_TYPES_AND4
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_FLOATING_TYPES_AND4(at::kHalf, at::kBFloat16, at::kBool, at::kUInt16,
                                        at::kUInt16, "f", [] { return sizeof(scalar_t); })

  - id: dispatch.floating_types_and5
    macro: AT_DISPATCH_FLOATING_TYPES_AND5
    to: OPFERRY_DISPATCH_FLOATING_TYPES_AND5
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_FLOATING_TYPES_AND5(at::kHalf, at::kBFloat16, at::kBool, at::kUInt16,
                                        at::kUInt32, at::kUInt32, "f",
                                        [] { return sizeof(scalar_t); })

  - id: dispatch.floating_types_and_half
    macro: AT_DISPATCH_FLOATING_TYPES_AND_HALF
    to: OPFERRY_DISPATCH_FLOATING_TYPES_AND_HALF
    include: opferry/tensor.h
    examples:
      - AT_DISPATCH_FLOATING_TYPES_AND_HALF(at::kHalf, "f", [] { return sizeof(scalar_t); })
      - AT_DISPATCH_FLOATING_TYPES_AND_HALF(at::kBFloat16, "f", [] { return sizeof(scalar_t); })

  - id: dispatch.reduced_floating_types
    macro: AT_DISPATCH_REDUCED_FLOATING_TYPES
    to: OPFERRY_DISPATCH_REDUCED_FLOATING_TYPES
    include: opferry/tensor.h
    examples:
      - AT_DISPATCH_REDUCED_FLOATING_TYPES(at::kBFloat16, "f", [] { return sizeof(scalar_t); })
      - AT_DISPATCH_REDUCED_FLOATING_TYPES(at::kFloat, "f", [] { return sizeof(scalar_t); })

  - id: dispatch.integral_types
    macro: AT_DISPATCH_INTEGRAL_TYPES
    to: OPFERRY_DISPATCH_INTEGRAL_TYPES
    include: opferry/tensor.h
    examples:
      - AT_DISPATCH_INTEGRAL_TYPES(at::kShort, "f", [] { return sizeof(scalar_t); })
      - AT_DISPATCH_INTEGRAL_TYPES(at::kBool, "f", [] { return sizeof(scalar_t); })

  - id: dispatch.integral_types_and
    macro: AT_DISPATCH_INTEGRAL_TYPES_AND
    to: OPFERRY_DISPATCH_INTEGRAL_TYPES_AND
    include: opferry/tensor.h
    examples:
      - AT_DISPATCH_INTEGRAL_TYPES_AND(at::kHalf, at::kHalf, "f", [] { return sizeof(scalar_t); })

  - id: dispatch.all_types
    macro: AT_DISPATCH_ALL_TYPES
    to: OPFERRY_DISPATCH_ALL_TYPES
    include: opferry/tensor.h
    examples:
      - AT_DISPATCH_ALL_TYPES(at::kByte, "f", [] { return sizeof(scalar_t); })
      - AT_DISPATCH_ALL_TYPES(at::kBool, "f", [] { return sizeof(scalar_t); })

  - id: dispatch.all_types_and
    macro: AT_DISPATCH_ALL_TYPES_AND
    to: OPFERRY_DISPATCH_ALL_TYPES_AND
    include: opferry/tensor.h
    examples:
      - AT_DISPATCH_ALL_TYPES_AND(at::kHalf, at::kHalf, "f", [] { return sizeof(scalar_t); })

  - id: dispatch.all_types_and2
    macro: AT_DISPATCH_ALL_TYPES_AND2
    to: OPFERRY_DISPATCH_ALL_TYPES_AND2
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_ALL_TYPES_AND2(at::kHalf, at::kBFloat16, at::kBFloat16, "f",
                                   [] { return sizeof(scalar_t); })

  - id: dispatch.all_types_and3
    macro: AT_DISPATCH_ALL_TYPES_AND3
    to: OPFERRY_DISPATCH_ALL_TYPES_AND3
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_ALL_TYPES_AND3(at::kHalf, at::kBFloat16, at::kBool, at::kBool, "f",
                                   [] { return sizeof(scalar_t); })

  - id: dispatch.complex_types
    macro: AT_DISPATCH_COMPLEX_TYPES
    to: OPFERRY_DISPATCH_COMPLEX_TYPES
    include: opferry/tensor.h
    examples:
      - AT_DISPATCH_COMPLEX_TYPES(at::kComplexFloat, "f", [] { return sizeof(scalar_t); })
      - AT_DISPATCH_COMPLEX_TYPES(at::kBool, "f", [] { return sizeof(scalar_t); })

  - id: dispatch.complex_types_and
    macro: AT_DISPATCH_COMPLEX_TYPES_AND
    to: OPFERRY_DISPATCH_COMPLEX_TYPES_AND
    include: opferry/tensor.h
    examples:
      - AT_DISPATCH_COMPLEX_TYPES_AND(at::kHalf, at::kHalf, "f", [] { return sizeof(scalar_t); })

  - id: dispatch.floating_and_complex_types
    macro: AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES
    to: OPFERRY_DISPATCH_FLOATING_AND_COMPLEX_TYPES
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES(at::kComplexFloat, "f",
                                               [] { return sizeof(scalar_t); })
      - AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES(at::kBool, "f", [] { return sizeof(scalar_t); })

  - id: dispatch.floating_and_complex_types_and1
    macro: AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND1
    to: OPFERRY_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND1
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND1(at::kHalf, at::kHalf, "f",
                                                    [] { return sizeof(scalar_t); })

  - id: dispatch.floating_and_complex_types_and2
    macro: AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND2
    to: OPFERRY_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND2
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND2(at::kHalf, at::kBFloat16, at::kBFloat16, "f",
                                                    [] { return sizeof(scalar_t); })

  - id: dispatch.floating_and_complex_types_and3
    macro: AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND3
    to: OPFERRY_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND3
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND3(at::kHalf, at::kBFloat16, at::kBool, at::kBool,
                                                    "f", [] { return sizeof(scalar_t); })

  - id: dispatch.all_types_and_complex
    macro: AT_DISPATCH_ALL_TYPES_AND_COMPLEX
    to: OPFERRY_DISPATCH_ALL_TYPES_AND_COMPLEX
    include: opferry/tensor.h
    examples:
      - AT_DISPATCH_ALL_TYPES_AND_COMPLEX(at::kComplexFloat, "f", [] { return sizeof(scalar_t); })
      - AT_DISPATCH_ALL_TYPES_AND_COMPLEX(at::kBool, "f", [] { return sizeof(scalar_t); })

  - id: dispatch.all_types_and_complex_and
    macro: AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND
    to: OPFERRY_DISPATCH_ALL_TYPES_AND_COMPLEX_AND
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND(at::kHalf, at::kHalf, "f",
                                              [] { return sizeof(scalar_t); })

  - id: dispatch.all_types_and_complex_and2
    macro: AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND2
    to: OPFERRY_DISPATCH_ALL_TYPES_AND_COMPLEX_AND2
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND2(at::kHalf, at::kBFloat16, at::kBFloat16, "f",
                                               [] { return sizeof(scalar_t); })

  - id: dispatch.all_types_and_complex_and3
    macro: AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND3
    to: OPFERRY_DISPATCH_ALL_TYPES_AND_COMPLEX_AND3
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND3(at::kHalf, at::kBFloat16, at::kBool, at::kBool, "f",
                                               [] { return sizeof(scalar_t); })

  - id: dispatch.all_types_and_complex_and4
    macro: AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND4
    to: OPFERRY_DISPATCH_ALL_TYPES_AND_COMPLEX_AND4
    include: opferry/tensor.h
    examples:
      - |
        AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND4(at::kHalf, at::kBFloat16, at::kBool, at::kUInt16,
                                               at::kUInt16, "f", [] { return sizeof(scalar_t); })

  # Projects that write a dispatch macro of their own start from PyTorch's, which calls this.
  - id: dispatch.scalar_type
    function: detail::scalar_type
    params: [type]
    to: static_cast<opferry::DataType>($type)
    include: opferry/tensor.h
    examples:
      - "::detail::scalar_type(xd.scalar_type())"

  - id: dispatch.other
    macro: [AT_DISPATCH_*, AT_FORALL_*]
    unsupported: the runtime has no dispatch macro for this set of dtypes
    hint: List the dtypes with AT_DISPATCH_SWITCH and AT_DISPATCH_CASE.
    examples:
      - AT_DISPATCH_QINT_TYPES(x.scalar_type(), "f", [] { return 1; })
