# Checks the records on every pull request, and publishes the site from main.
# Set the repository variable ONRECORD_SOURCE to what pip should install, such as
# `onrecord[witness] @ git+https://example.org/onrecord.git@v0.1.0`,
# and set GitHub Pages to serve the branch gh-pages.
name: onrecord

on:
  pull_request:
  push:
    branches: [main]

concurrency: onrecord-${{ github.ref }}

jobs:
  records:
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # A shallow clone cannot show when a seal was first committed.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install onrecord
        env:
          SOURCE: ${{ vars.ONRECORD_SOURCE }}
        run: pip install "${SOURCE:?Set the repository variable ONRECORD_SOURCE}"
      - run: onrecord check
      - if: github.event_name == 'pull_request'
        run: onrecord build
      - if: github.event_name == 'push'
        run: |
          git config user.name "$GITHUB_ACTOR"
          git config user.email "$GITHUB_ACTOR@users.noreply.github.com"
          onrecord publish
