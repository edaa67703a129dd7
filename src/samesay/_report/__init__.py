"""Results as people see them: the report, the server's page and the notebook view."""
