"""Parts of pages that show a result."""
