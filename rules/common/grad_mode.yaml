# Guards that switch gradients off.
version: 1
rules:
  - id: grad_mode.guard
    type: [at::NoGradGuard, at::AutoGradMode, at::InferenceMode]
    to: opferry::$name
    caveat: >-
      The guard holds for C++ and operators. Python code that is called in its scope still records gradients.
    include: opferry/grad_mode.h
    examples:
      - |
        {
          const torch::NoGradGuard first;
          const at::AutoGradMode second(false);
          const c10::InferenceMode third;
          return x.zero_();
        }

  - id: grad_mode.dispatch_guard
    type:
      - at::AutoDispatchBelowAutograd
      - at::AutoDispatchBelowADInplaceOrView
      - at::AutoNonVariableTypeMode
    to: opferry::AutoDispatchBelowAutograd
    include: opferry/grad_mode.h
    examples:
      - |
        {
          const at::AutoDispatchBelowADInplaceOrView first;
          const at::AutoNonVariableTypeMode second(true);
          return x.zero_();
        }

  - id: grad_mode.construct
    constructor:
      - at::NoGradGuard
      - at::InferenceMode
      - at::AutoDispatchBelowAutograd
      - at::AutoDispatchBelowADInplaceOrView
      - at::AutoNonVariableTypeMode
    keep: true
    examples:
      - "{ const c10::InferenceMode guard(true); return x.t(); }"

  - id: grad_mode.off
    constructor: at::AutoGradMode
    params: [enabled]
    when: {enabled: "= 0"}
    keep: true
    examples:
      - "{ const torch::AutoGradMode guard(false); return x.t(); }"
