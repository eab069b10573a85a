"""A Model Context Protocol server: stateless, read-only, and over streamable HTTP."""
