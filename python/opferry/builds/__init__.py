"""What a build needs besides: requirements, packaging, CMake and prebuilt wheels."""

from opferry import RUNTIME

PACKAGING_MODULE = f"{RUNTIME}.packaging"
