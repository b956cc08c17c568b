"""How format 1 fingerprinted a probe.

Its records are judged by this for ever, so nothing here may change what it computes, faults included.
tests/sources/test_format1.py holds digests that the release itself gave.
"""
