"""Tables: reading them, describing their columns, and the built-in samples."""
