"""What the hooks keep on disk: the store, its caches, and what earlier releases stored."""
