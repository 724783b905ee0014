"""What docjury sets for a whole process, which it does only where the process is its own command."""

import atexit
import gc
import os
import warnings


def set_up() -> None:
    # Python's own pace spends a fifth of a short command on searching the modules for garbage, and more at exit.
    gc.set_threshold(50_000, 5, 10)
    atexit.register(gc.freeze)
    # Lines of text are read side by side already, and OpenCV's own threads would only compete with that.
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    # These speak of parts of a file that are not read, such as a workbook's data validation.
    for module in ("openpyxl", "PIL.TiffImagePlugin"):
        warnings.filterwarnings("ignore", category=UserWarning, module=module)
    warnings.filterwarnings("ignore", message="Image size", module="PIL")  # It is refused in our own words.
