"""The ways in which an account can go on. Each move gives changed copies, and none decides anything."""
