"""Results in forms that outlive a session: saved models, spreadsheets, code and a report."""
