"""What the dashboard's lessons compute. All of it is about built-in data, so all is cached."""
