"""Background work, and the queue that all visitors share. Nothing here calls Streamlit."""
