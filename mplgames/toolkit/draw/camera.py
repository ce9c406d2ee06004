"""The camera, which has moved to `geometry`."""

from .geometry import Camera

__all__ = ["Camera"]
