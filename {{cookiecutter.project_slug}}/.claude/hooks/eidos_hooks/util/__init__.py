"""Provides plumbing that knows nothing of the product: files, git, YAML, JSON, numbers and text."""
