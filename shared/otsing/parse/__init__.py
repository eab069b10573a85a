"""Bytes in, a document out. Nothing here reads a store or the network."""
