"""Artifact stores: a directory, or S3."""
