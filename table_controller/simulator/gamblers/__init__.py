"""Players with known habits, to try the run-down on. `table` deals; `bettors` and `styles` are habits."""
