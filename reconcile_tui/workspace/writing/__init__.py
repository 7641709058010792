"""From a draft to files on disk and a commit: all of it, or none."""
