"""Side cameras: low ones that look across the felt at the stacks. They send sightings, never frames."""
