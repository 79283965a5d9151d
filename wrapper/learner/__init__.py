"""The process that folds records into snapshots and writes plans, and the simulator that runs it on recorded times."""
