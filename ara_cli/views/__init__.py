"""Puts a judgement into words and plain data, for every output to share."""
