# What PyTorch has removed and old extensions still use. lib/parse/prelude/ declares it.
version: 1
rules:
  - id: removed.check
    macro: AT_CHECK
    to: OPFERRY_CHECK
    include: opferry/error.h
    examples:
      - '{ AT_CHECK(!x.type().is_cuda(), "on the CPU"); return 1; }'
      - '{ AT_CHECK(x.dim() == 3, "got ", x.type()); return 1; }'

  - id: removed.warn
    macro: [AT_WARN, TORCH_WARN_DEPRECATION]
    to: OPFERRY_WARN
    include: opferry/error.h
    examples:
      - '{ int built = 0; AT_WARN("old ", ++built); return built; }'

  - id: removed.index_error
    macro: AT_INDEX_ERROR
    to: OPFERRY_INDEX_ERROR
    include: opferry/error.h
    examples:
      - '{ if (x.dim() == 3) AT_INDEX_ERROR("no"); return 1; }'
      - '{ if (x.dim() == 2) AT_INDEX_ERROR("got ", 2); return 1; }'

  - id: removed.type_members
    method:
      - at::DeprecatedTypeProperties::toScalarType
      - at::DeprecatedTypeProperties::cpu
      - at::DeprecatedTypeProperties::cuda
    operator: at::DeprecatedTypeProperties::operator<<
    keep: true
    examples:
      - at::zeros({2}, x.type().toScalarType(at::kLong))
      - |
        {
          std::ostringstream out;
          out << x.type().cuda() << xh.type().cuda().cpu();
          return out.str();
        }
      - |
        AT_DISPATCH_FLOATING_TYPES(xd.type().cpu(), "f",
                                   [&] { return double(xd.data<scalar_t>()[1]); })
      - AT_DISPATCH_FLOATING_TYPES(xl.type().cpu(), "f", [] { return 1; })

  - id: removed.type_meta
    method: at::DeprecatedTypeProperties::typeMeta
    to: $self.scalarType()
    examples:
      - xs.type().typeMeta()
