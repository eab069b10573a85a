"""The operator's pages. They only call `admin`, and are never deployed to AWS."""
