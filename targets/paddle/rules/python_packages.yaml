# Packages that bring PyTorch back into a port, by the names that are imported and required.
version: 1
rules:
  - id: py.package.domain
    python_import: [torchvision, torchaudio, torchtext, torchdata, torchcodec, torchrec, torchao,
                    torchtune, torchrl, tensordict, functorch, torch_tensorrt, torch_xla, torch_npu,
                    torch_mlu, torch_musa, torch_directml, intel_extension_for_pytorch]
    python_requirement: [torchvision, torchaudio, torchtext, torchdata, torchcodec, torchrec, torchao,
                         torchtune, torchrl, tensordict, functorch, torch-tensorrt, torch-xla,
                         torch-npu, torch-mlu, torch-musa, torch-directml, intel-extension-for-pytorch]
    unsupported: this package is a part of PyTorch, or an extension of it
    hint: use Paddle's own, such as paddle.vision or paddle.audio

  - id: py.package.models
    python_import: [timm, kornia, lpips, open_clip, sentence_transformers, peft, trl, vllm, monai,
                    ultralytics, detectron2, mmdet, mmseg, fairseq, espnet, speechbrain, e3nn,
                    segmentation_models_pytorch, pytorch_msssim, fvcore.nn, thop, ptflops]
    python_requirement: [timm, kornia, lpips, open-clip-torch, sentence-transformers, peft, trl, vllm,
                         monai, ultralytics, detectron2, mmdet, mmsegmentation, fairseq, espnet,
                         speechbrain, e3nn, segmentation-models-pytorch, pytorch-msssim, thop, ptflops]
    unsupported: this package is built on PyTorch
    hint: use a library for Paddle, or import it only in the function that needs it

  - id: py.package.training
    python_import: [lightning, pytorch_lightning, lightning_fabric, torchmetrics, accelerate, deepspeed,
                    fairscale, apex, megatron, ignite, fastai, pyro, gpytorch, botorch, torchinfo,
                    torchsummary, torchdiffeq, torch_geometric, pytorch3d, xformers, bitsandbytes]
    python_requirement: [lightning, pytorch-lightning, lightning-fabric, torchmetrics, accelerate,
                         deepspeed, fairscale, megatron-core, pytorch-ignite, fastai, pyro-ppl, gpytorch,
                         botorch, torchinfo, torchsummary, torchdiffeq, torch-geometric, pytorch3d,
                         xformers, bitsandbytes]
    unsupported: this package works on PyTorch's tensors and modules
    hint: use a library for Paddle, or import it only in the function that needs it

  - id: py.package.hugging_face
    python_import: [transformers, diffusers]
    python_requirement: [transformers, diffusers]
    keep: true # Both can be imported without PyTorch, and their tokenizers work.
    caveat: this package's models are PyTorch's
    hint: use PaddleNLP or PPDiffusers for the models

  - id: py.package.hugging_face.models
    python_import: [transformers.activations, transformers.modeling_outputs, transformers.modeling_utils,
                    transformers.optimization, transformers.pytorch_utils, transformers.trainer]
    unsupported: this module of the package imports PyTorch
    hint: use PaddleNLP, or import it only in the function that needs it

  - id: py.package.back_end
    python_import: [safetensors.torch, einops.layers.torch, array_api_compat.torch, horovod.torch,
                    transformer_engine.pytorch, nvidia.dali.plugin.pytorch, cutlass.torch,
                    pykeops.torch, albumentations.pytorch, dgl.nn.pytorch, mlflow.pytorch,
                    ray.train.torch, mmengine.model, mmengine.runner]
    unsupported: this is the package's back end for PyTorch
    hint: use its back end for Paddle if it has one, such as safetensors.paddle or einops.layers.paddle

  - id: py.package.extensions
    python_import: [torch_scatter, torch_sparse, torch_cluster, torch_spline_conv, flash_attn,
                    causal_conv1d, mamba_ssm, mmcv.ops, mmcv.cnn, nerfacc, gsplat, tinycudann]
    python_requirement: [torch-scatter, torch-sparse, torch-cluster, torch-spline-conv, flash-attn,
                         causal-conv1d, mamba-ssm, mmcv, nerfacc, gsplat]
    keep: true
    caveat: as it is published, this extension needs PyTorch
    hint: convert it too, and install the result
