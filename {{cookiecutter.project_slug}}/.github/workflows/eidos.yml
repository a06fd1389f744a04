# Managed by cookiecutter-eidos: an update replaces this file, and leaves it out once you delete it.
name: eidos

# Do not make this a required check: GitHub would wait for it where none of these paths has changed.
on:
  push:
    branches: ["**"] # A pushed tag would run it whatever has changed.
    paths:
      - .claude/commands/eidos-*
      - .claude/hooks/eidos.py
      - .claude/hooks/eidos_hooks/**
      - .claude/settings*.json
      - .claude/skills/eidos-meter/**
      - .eidos-config.yaml
      - .github/workflows/eidos.yml
      - eidos
      - eidos/**
  pull_request:
    paths:
      - .claude/commands/eidos-*
      - .claude/hooks/eidos.py
      - .claude/hooks/eidos_hooks/**
      - .claude/settings*.json
      - .claude/skills/eidos-meter/**
      - .eidos-config.yaml
      - .github/workflows/eidos.yml
      - eidos
      - eidos/**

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
      - name: Check the hooks, if they are committed
        run: |
          skip() { echo "::notice::$1, so nothing was checked."; exit 0; }
          [ -e .claude/hooks/eidos.py ] || [ -e .claude/hooks/eidos_hooks ] ||
            grep -qs hooks/eidos.py .claude/settings.json ||
            skip "The eidos hooks are not in this commit"
          for path in .claude/hooks/eidos.py .claude/hooks/eidos_hooks/ .claude/settings.json \
            .claude/commands/eidos-fresh.md eidos/; do
            if [ ! -e "$path" ] && git check-ignore -q "$path"; then skip "Git ignores $path"; fi
          done
          [ -e .claude/hooks/eidos.py ] || { echo "::error::.claude/hooks/eidos.py is missing."; exit 1; }
          python3 .claude/hooks/eidos.py doctor
