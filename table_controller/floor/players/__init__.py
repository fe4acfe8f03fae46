"""Who plays, what their play is worth, and whether it needs a look from surveillance.

All of it follows from the archive's results, afterwards and apart from their filing. `analyst` is the thread
that keeps it up to date: `posting` files each hand under a stay, and `watch` judges players when a shoe ends.
The sums are done by `jobs`, in a process of their own. `people`, `ratings` and `hands` serve the pages.
"""
