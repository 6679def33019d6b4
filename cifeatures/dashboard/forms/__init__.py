"""Controls that gather a visitor's choices, and can be set again from a link or a past run."""
