# Device and DeviceType as values. Guards and the current device are in the CUDA tables.
version: 1
rules:
  - id: device.type
    type: [at::Device, at::DeviceType, at::DeviceIndex]
    to: opferry::$name
    include: opferry/device.h
    examples:
      - |
        {
          const torch::Device device = x.device();
          const c10::DeviceType type = device.type();
          return type;
        }
      - "{ const c10::DeviceIndex index = x.device().index(); return index; }"

  - id: device.cpu
    constant: [at::kCPU, at::DeviceType::CPU]
    to: opferry::kCPU
    include: opferry/device.h
    examples:
      - std::make_tuple(x.device().type() == torch::kCPU, x.device() == at::DeviceType::CPU)

  - id: device.cuda
    constant: [at::kCUDA, at::DeviceType::CUDA]
    to: opferry::kCUDA
    include: opferry/device.h
    examples:
      - |
        {
          switch (x.device().type()) {
            case c10::DeviceType::CUDA:
              return 1;
            default:
              return 0;
          }
        }
      - at::Device(torch::kCUDA)

  - id: device.hip
    constant: [at::kHIP, at::DeviceType::HIP]
    to: opferry::DeviceType::HIP
    caveat: This device type can be compared, but making a Device of it throws.
    include: opferry/device.h
    examples:
      - std::make_tuple(x.device().type() == at::kHIP, static_cast<int>(at::DeviceType::HIP))

  - id: device.xla
    constant: [at::kXLA, at::DeviceType::XLA]
    to: opferry::DeviceType::XLA
    caveat: This device type can be compared, but making a Device of it throws.
    include: opferry/device.h
    examples:
      - std::make_tuple(x.device().type() == at::kXLA, static_cast<int>(at::DeviceType::XLA))

  - id: device.xpu
    constant: [at::kXPU, at::DeviceType::XPU]
    to: opferry::DeviceType::XPU
    caveat: This device type can be compared, but making a Device of it throws.
    include: opferry/device.h
    examples:
      - std::make_tuple(x.device().type() == at::kXPU, static_cast<int>(at::DeviceType::XPU))

  - id: device.mps
    constant: [at::kMPS, at::DeviceType::MPS]
    to: opferry::DeviceType::MPS
    caveat: This device type can be compared, but making a Device of it throws.
    include: opferry/device.h
    examples:
      - std::make_tuple(x.device().type() == at::kMPS, static_cast<int>(at::DeviceType::MPS))

  - id: device.meta
    constant: [at::kMeta, at::DeviceType::Meta]
    to: opferry::DeviceType::Meta
    caveat: This device type can be compared, but making a Device of it throws.
    include: opferry/device.h
    examples:
      - std::make_tuple(x.device().type() == at::kMeta, static_cast<int>(at::DeviceType::Meta))

  - id: device.privateuse1
    constant: [at::kPrivateUse1, at::DeviceType::PrivateUse1]
    to: opferry::DeviceType::PrivateUse1
    caveat: This device type can be compared, but making a Device of it throws.
    include: opferry/device.h
    examples:
      - |
        std::make_tuple(x.device().type() == at::kPrivateUse1,
                        static_cast<int>(at::DeviceType::PrivateUse1))

  - id: device.type_count
    constant: at::DeviceType::COMPILE_TIME_MAX_DEVICE_TYPES
    to: opferry::DeviceType::$name
    include: opferry/device.h
    examples:
      - static_cast<int>(c10::DeviceType::COMPILE_TIME_MAX_DEVICE_TYPES)

  - id: device.other
    constant: at::DeviceType::*
    unsupported: the runtime knows only the CPU and CUDA devices
    hint: "Remove the branch for this device, or put it under an #if."
    examples:
      - x.device().type() == at::DeviceType::Vulkan

  - id: device.construct
    constructor: at::Device
    keep: true
    examples:
      - std::make_tuple(at::Device(at::kCPU), at::Device(at::kCUDA, 3), at::Device(at::kCUDA, -1))
      - |
        std::make_tuple(at::Device("cpu"), at::Device("cuda"), at::Device("cuda:12"),
                        at::Device("cpu:0"))
      - 'at::Device(x.dim() == 2 ? "cuda:0" : "cuda:1")'
      - at::Device("cuda:" + std::to_string(x.size(0)))
      - at::Device("")
      - at::Device("gpu:0")
      - at::Device("cuda:")
      - at::Device("cuda:-1")
      - at::Device("cuda:01")
      - at::Device("cuda:1 ")

  - id: device.members
    method:
      - at::Device::type
      - at::Device::index
      - at::Device::has_index
      - at::Device::set_index
      - at::Device::str
      - at::Device::is_cpu
      - at::Device::is_cuda
      - at::Device::is_meta
      - at::Device::is_hip
      - at::Device::is_mps
      - at::Device::is_xla
      - at::Device::is_xpu
      - at::Device::is_privateuseone
    operator:
      - at::Device::operator==
      - at::Device::operator!=
      - at::Device::operator<<
      - at::DeviceType::operator<<
    keep: true
    examples:
      - |
        {
          const at::Device d("cuda:2");
          return std::make_tuple(d.type(), d.index(), d.has_index(), d.str(), d.is_cuda(),
                                 d.is_cpu());
        }
      - |
        std::make_tuple(x.device().index(), x.device().has_index(), x.device().is_meta(),
                        x.device().str())
      - "{ at::Device d(at::kCUDA); d.set_index(1); return d; }"
      - std::make_tuple(x.device() == y.device(), at::Device("cuda") != at::Device("cuda:0"))
      - |
        {
          std::ostringstream out;
          out << at::Device("cuda:1") << at::kCUDA << x.device();
          return out.str();
        }

  - id: device.type_as_integer
    conversion: at::DeviceType
    keep: true
    examples:
      - std::make_tuple(static_cast<int>(at::kCUDA), static_cast<int>(x.device().type()))

  - id: device.type_name
    function: at::DeviceTypeName
    to: opferry::DeviceTypeName($args)
    include: opferry/device.h
    examples:
      - c10::DeviceTypeName(at::kCUDA) + c10::DeviceTypeName(at::kCPU, true)
