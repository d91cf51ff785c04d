"""Helpers that the tests share. The fixtures built on them are in conftest.py."""
