"""Only what the original's script defines."""

import argparse

parser = argparse.ArgumentParser()
parser.add_argument("--offset", type=float)
parser.add_argument("--checkpoint")
options = parser.parse_args()


def loss_of(prediction):
    return (prediction - options.offset).square().mean()


raise SystemExit("loading a script's functions must not run the script")
