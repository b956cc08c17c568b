"""The typed model: criteria, arm, trial, version, and the records that hold them."""
