"""Labels for answers and claims, from references. Scoring never imports this package."""
