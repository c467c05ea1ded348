"""`torch.profiler`, over Paddle's tracer."""

from .recording import ProfilerActivity, record_function, supported_activities
from .sessions import (
    ProfilerAction,
    autograd_profile,
    profile,
    schedule,
    tensorboard_trace_handler,
)

__all__ = [
    "ProfilerAction",
    "ProfilerActivity",
    "autograd_profile",
    "profile",
    "record_function",
    "schedule",
    "supported_activities",
    "tensorboard_trace_handler",
]
