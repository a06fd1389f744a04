"""What a feature works with: its context, the state, outputs, and the choice of a block at Stop."""
