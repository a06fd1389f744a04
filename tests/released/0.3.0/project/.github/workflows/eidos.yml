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
      # An install that git ignores, or that is wired in settings.local.json, is not in the commit.
      - name: Check the hooks, if they are committed
        run: |
          if [ -f .claude/hooks/eidos.py ] && [ -d .claude/hooks/eidos_hooks ] && [ -d eidos ] &&
            grep -qs 'hooks/eidos\.py' .claude/settings.json; then
            python3 .claude/hooks/eidos.py doctor
          else
            echo "::notice::The eidos hooks are not wired in this commit, so nothing was checked."
          fi
