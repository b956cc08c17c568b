"""Schemas for claims, records and ara.yaml, and loading with file:line errors."""
