"""Takes a row through the stages of a recipe. `Checker` is the way in."""
