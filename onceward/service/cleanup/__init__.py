"""Retention and erasure, in SQL and in the artifact stores."""
