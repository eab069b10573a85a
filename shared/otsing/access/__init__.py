"""Who may see private pages: the tokens that name a visitor's audiences."""
