import pytest
import torch


@pytest.fixture(autouse=True)
def _seeded_gpu():
    if not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    torch.manual_seed(0)
