"""Publish pre-registered measurement records that a stranger can recompute."""

from onrecord.api import Project, fetch_baseline, open_project, verify_site
from onrecord.errors import OnrecordError

__all__ = ["OnrecordError", "Project", "fetch_baseline", "open_project", "verify_site"]
