"""One module a subcommand. They import what they need when called, to keep `--help` quick."""
