# Managed by cookiecutter-eidos: an update replaces this file, and leaves it out once you delete it.
name: eidos

on: [push, pull_request]

permissions:
  contents: read

jobs:
  doctor:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: python3 .claude/hooks/eidos.py doctor
