"""The app's jobs: uploaded files, what to read from them, and a batch that can be stopped and taken up again."""

from docjury.service.jobs.describing import JobFile, JobReport
from docjury.service.jobs.manager import Jobs
from docjury.service.jobs.tasks import Requested
from docjury.service.jobs.uploads import Upload

__all__ = ["JobFile", "JobReport", "Jobs", "Requested", "Upload"]
