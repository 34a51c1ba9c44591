"""Replay, cross-validation and the report."""
