"""Findings that stand beside the verdict, and need no rule."""
