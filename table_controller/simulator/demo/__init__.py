"""The demo: a simulated casino of real tables, and the page that leads to its screens."""
