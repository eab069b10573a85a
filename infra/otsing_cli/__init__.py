"""The `otsing` command."""
