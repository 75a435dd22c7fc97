"""One module for each subject. Django finds the models that are imported here."""

from apps.curation.models.duplicates import KeptCopy as KeptCopy
