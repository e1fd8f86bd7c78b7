"""Compiled inner loops: arrays in, arrays changed. They check no bounds; their callers do."""
