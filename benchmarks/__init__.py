"""Speed, accuracy and endurance, measured."""
