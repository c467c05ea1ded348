# Other vendors' sparse attention, where our kernels follow the same conventions.
version: 1
rules:
  - id: py.flash_mla.sparse_forward
    python: [flash_mla.flash_mla_sparse_fwd, flash_mla.flash_mla_interface.flash_mla_sparse_fwd]
    to: opferry_runtime.flash_mla.flash_mla_sparse_fwd
    caveat: lse and max_logits are to base e; FlashMLA's first sparse release gave them to base 2
    examples:
      - gpu: |
          import flash_mla
          flash_mla.flash_mla_sparse_fwd(x, y, idx, 0.5)

  - id: py.cudnn.attention_backward
    python:
      - cudnn.DSA.sparse_attention_backward_wrapper
      - cudnn.deepseek_sparse_attention.DSA.sparse_attention_backward_wrapper
      - cudnn.deepseek_sparse_attention.sparse_attention_backward_wrapper
    to: opferry_runtime.cudnn_dsa.sparse_attention_backward_wrapper
    caveat: it runs on the current stream, and raises if `stream` is given
    examples:
      - gpu: |
          import cudnn
          cudnn.DSA.sparse_attention_backward_wrapper(x, y, x, x, y, v, idx)

  - id: py.cudnn.dsa
    python: [cudnn.DSA, cudnn.deepseek_sparse_attention.DSA]
    to: opferry_runtime.cudnn_dsa
    caveat: of this namespace, only sparse_attention_backward_wrapper is there
    examples:
      - gpu: |
          from cudnn import DSA
          namespace = DSA

  - id: py.cudnn.dsa.other
    python: [cudnn.DSA.*, cudnn.deepseek_sparse_attention.DSA.*]
    unsupported: this takes PyTorch's tensors, and has no counterpart with the same conventions
    hint: see opferry_runtime.sparse_attention and opferry_runtime.indexer
    examples:
      - |
        from cudnn import DSA
        DSA.indexer_backward_wrapper(x)

  - id: py.cann.indexer_gradient
    python:
      - torch.ops.cann_ops_transformer.sparse_lightning_indexer_kl_loss_grad
      - cann_ops_transformer.sparse_lightning_indexer_kl_loss_grad
      - cann_ops_transformer.ops.sparse_lightning_indexer_kl_loss_grad
    to: opferry_runtime.cann_ops.$name
    caveat: it runs on a GPU, not on an NPU
    examples:
      - gpu: torch.ops.cann_ops_transformer.sparse_lightning_indexer_kl_loss_grad(x, y, w, idx, v)

  - id: py.cann.indexer_gradient.metadata
    python:
      - torch.ops.cann_ops_transformer.sparse_lightning_indexer_kl_loss_grad_metadata
      - cann_ops_transformer.sparse_lightning_indexer_kl_loss_grad_metadata
      - cann_ops_transformer.ops.sparse_lightning_indexer_kl_loss_grad_metadata
    to: opferry_runtime.cann_ops.$name
    caveat: the result is all zeros, since a GPU needs no schedule for an NPU's cores
    examples:
      - gpu: torch.ops.cann_ops_transformer.sparse_lightning_indexer_kl_loss_grad_metadata(8, 1, 128)

  - id: py.cann.module
    python: [torch.ops.cann_ops_transformer, cann_ops_transformer, cann_ops_transformer.ops]
    to: opferry_runtime.cann_ops
    caveat: of these operators, only sparse_lightning_indexer_kl_loss_grad is there
    examples:
      - gpu: operators = torch.ops.cann_ops_transformer

  - id: py.cann.other
    python:
      - torch.ops.cann_ops_transformer.*
      - torch.ops.cann_ops_transformer.sparse_lightning_indexer_kl_loss_grad.*
      - torch.ops.cann_ops_transformer.sparse_lightning_indexer_kl_loss_grad_metadata.*
      - cann_ops_transformer.*
      - cann_ops_transformer.ops.*
    unsupported: of CANN's operators, only a plain call of sparse_lightning_indexer_kl_loss_grad converts
    hint: see opferry_runtime.sparse_attention and opferry_runtime.indexer
    examples: ["torch.ops.cann_ops_transformer.sparse_lightning_indexer_grad_kl_loss(x)"]
