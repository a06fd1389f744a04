"""What a feature works with: context, state, outputs, tracking, and the one block at Stop."""
