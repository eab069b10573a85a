"""The edited directory of sites."""
