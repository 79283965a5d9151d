"""Draft and check the profile of a solver that the user adds."""
