"""Pure functions: criteria, results and decisions in; a status and its reasons out."""
