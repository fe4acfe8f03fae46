"""The software inside a live blackjack table."""
