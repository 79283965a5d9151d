"""Running entrants side by side: the schedule, the runner, the judge, and publishing the winner."""
