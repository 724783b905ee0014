"""OpenCV. It is slow to load, so import this only when a page needs it."""

from docjury.plumbing.environment import restoring

with restoring("LD_LIBRARY_PATH"):
    import cv2

__all__ = ["cv2"]
