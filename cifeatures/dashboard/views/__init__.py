"""Parts of pages that show a table, a search or a result."""
