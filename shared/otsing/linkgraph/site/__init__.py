"""The rules for a page's place in its site. They are pure functions; SQL does the counting."""
