"""Charts, widgets and background runs: the only code that imports Streamlit or Plotly."""
