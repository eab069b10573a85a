"""Bytes in, values out. Nothing here does any I/O."""
