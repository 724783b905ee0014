"""OpenCV without threads of its own. It is slow to load, so import this only when a page needs it."""

from docjury.plumbing.environment import restoring

with restoring("LD_LIBRARY_PATH"):
    import cv2

# Before any use: changing this while another thread is inside OpenCV ends the process.
cv2.setNumThreads(0)

__all__ = ["cv2"]
