"""What lies on disk in a project: specs, rules, records and the folder .eidos/."""
