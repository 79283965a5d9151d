"""From a plan and an instance's features to the lanes of a race."""
