"""Linear models: their readers, their features and their check."""
