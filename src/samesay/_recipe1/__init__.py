"""What only recipe 1, release 0.1.0, needs. Its numbers never change."""
