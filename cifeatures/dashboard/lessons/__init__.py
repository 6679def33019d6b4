"""The frame and the pictures of the Start page and the lessons. They show only built-in data."""
