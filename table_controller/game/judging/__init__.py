"""A round's state, and the one step that takes an event and says what is wrong with it."""
