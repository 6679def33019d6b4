"""Maps and scorecards as SVG, for the pages, the report and downloads alike."""
