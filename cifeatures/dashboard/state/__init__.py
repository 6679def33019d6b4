"""What each browser has made, and how it is kept."""
