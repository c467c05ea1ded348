"""What Paddle 3.3 gets wrong unless OPFERRY_ONE_STREAM is 1."""

import torch
from delay import filled, hold_up


def a_product_follows_its_side_stream():
    matrix = filled(1, 2, 2)
    with torch.cuda.stream(torch.cuda.Stream()):
        hold_up()
        matrix.fill_(3)
        assert (matrix @ matrix).tolist() == [[18, 18]] * 2
