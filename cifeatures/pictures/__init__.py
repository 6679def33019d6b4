"""Maps, scorecards and a search's progress as SVG, for pages, reports and notebooks alike."""
