"""One module for each subject. Django finds the models that are imported here."""
