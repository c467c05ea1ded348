version: 1
rules:
  - id: version.major
    macro: TORCH_VERSION_MAJOR
    to: OPFERRY_TORCH_VERSION_MAJOR
    include: opferry/version.h
    examples: [TORCH_VERSION_MAJOR]

  - id: version.minor
    macro: TORCH_VERSION_MINOR
    to: OPFERRY_TORCH_VERSION_MINOR
    include: opferry/version.h
    examples: [TORCH_VERSION_MINOR]

  - id: version.patch
    macro: TORCH_VERSION_PATCH
    to: OPFERRY_TORCH_VERSION_PATCH
    include: opferry/version.h
    examples: [TORCH_VERSION_PATCH]
