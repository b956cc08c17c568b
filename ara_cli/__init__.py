"""Keeps research claims honest: a claim's status is computed from its evidence."""
