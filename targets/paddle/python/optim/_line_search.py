"""A step length that meets the strong Wolfe conditions (Nocedal and Wright, 3.5 and 3.6)."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

_DECREASE, _CURVATURE, _LEAST_MOVE = 1e-4, 0.9, 1e-9


class Point(NamedTuple):
    """The objective at one distance along the line."""

    distance: float
    loss: float
    slope: float
    gradient: Any


def _cubic_minimum(first: Point, second: Point, low: float, high: float) -> float:
    """Of the cubic with both points' values and slopes, kept between `low` and `high`."""
    near, far = sorted((first, second), key=lambda point: point.distance)
    width = far.distance - near.distance
    bend = near.slope + far.slope - 3 * (far.loss - near.loss) / width
    discriminant = bend * bend - near.slope * far.slope
    if discriminant >= 0:
        root = math.sqrt(discriminant)
        if divisor := far.slope - near.slope + 2 * root:
            return min(max(far.distance - width * (far.slope + root - bend) / divisor, low), high)
    return (low + high) / 2


class LineSearch:
    def __init__(
        self, evaluate: Callable[[float], Point], start: Point, reach: float, budget: int
    ) -> None:
        """`reach` is how far a distance of 1 moves the element that moves most."""
        self._evaluate, self._start, self._reach, self._budget = evaluate, start, reach, budget
        self.evaluations = 0

    def run(self, distance: float) -> Point:
        earlier, point = self._start, self._at(distance)
        while self._may_go_on():
            has_risen = self.evaluations > 2 and point.loss >= earlier.loss
            if self._is_too_high(point) or has_risen:
                return self._narrow(earlier, point)
            if self._is_flat(point):
                return point
            if point.slope >= 0:
                return self._narrow(earlier, point)
            least = point.distance + 0.01 * (point.distance - earlier.distance)
            distance = _cubic_minimum(earlier, point, least, 10 * point.distance)
            earlier, point = point, self._at(distance)
        return self._start if self._start.loss <= point.loss else point

    def _narrow(self, first: Point, second: Point) -> Point:
        best, other = (first, second) if first.loss <= second.loss else (second, first)
        was_near_end = False
        while self._may_go_on():
            low, high = sorted((best.distance, other.distance))
            if (high - low) * self._reach < _LEAST_MOVE:
                break
            distance, margin = _cubic_minimum(best, other, low, high), (high - low) / 10
            is_near_end = min(high - distance, distance - low) < margin
            if is_near_end and (was_near_end or distance in (low, high)):
                distance, is_near_end = min(max(distance, low + margin), high - margin), False
            was_near_end, point = is_near_end, self._at(distance)
            if self._is_too_high(point) or point.loss >= best.loss:
                best, other = (best, point) if best.loss <= point.loss else (point, best)
            elif self._is_flat(point):
                return point
            else:
                is_past = point.slope * (other.distance - best.distance) >= 0
                best, other = point, best if is_past else other
        return best

    def _at(self, distance: float) -> Point:
        self.evaluations += 1
        return self._evaluate(distance)

    def _may_go_on(self) -> bool:
        return self.evaluations <= self._budget

    def _is_too_high(self, point: Point) -> bool:
        return point.loss > self._start.loss + _DECREASE * point.distance * self._start.slope

    def _is_flat(self, point: Point) -> bool:
        return abs(point.slope) <= -_CURVATURE * self._start.slope
