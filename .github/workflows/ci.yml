name: Test and publish

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/cache@v6
        with:
          path: data/nltk_data
          key: nltk-data-${{ hashFiles('postag_lib/corpora/nltk_packages.py') }}
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: make test CONDA=micromamba
        env:
          CHROMIUM: google-chrome  # The runner's browser tests the site.
      - uses: actions/upload-pages-artifact@v5
        with:
          path: build/site

  # In the repository's settings, set Pages to build from GitHub Actions.
  publish:
    if: github.event_name == 'push'
    needs: test
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
