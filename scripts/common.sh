# shellcheck shell=bash
# Sourced by the other scripts: stops at an error, and works from the root of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

step() { printf '\n==> %s\n' "$*"; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# Exports CUDA_HOME and puts its nvcc on PATH. Fails if the machine has no toolkit.
use_cuda_toolkit() {
  local nvcc home on_path=""
  if nvcc=$(command -v nvcc); then on_path=$(dirname "$(dirname "$(readlink -f "$nvcc")")"); fi
  for home in "${CUDA_HOME:-}" "$on_path" /usr/local/cuda "$PWD/.venv/cuda"; do
    if [[ -n $home && -x $home/bin/nvcc ]]; then
      export CUDA_HOME=$home PATH=$home/bin:$PATH
      return
    fi
  done
  return 1
}
