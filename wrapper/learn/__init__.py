"""The learner: folds records into the hardness model and the pool, and writes the plan."""
