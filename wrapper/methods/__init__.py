"""The ways to choose entrants and to learn. Each has a folder with its options, chooser, learner and shapes."""
