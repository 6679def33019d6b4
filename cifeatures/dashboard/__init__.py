"""The dashboard: with `app.py` and `pages/`, the only code that imports Streamlit.

Imports point only back along this line:

    study, result → jobs → state → charts → widgets → forms → views → lessons, server
"""
