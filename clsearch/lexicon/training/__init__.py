"""Learn term vectors from a user's texts, by the two methods of Zubarev and Sochenkov (2019)."""
