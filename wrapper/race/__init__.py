"""Running lanes side by side and publishing the winner."""
