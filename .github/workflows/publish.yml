# Builds the page with its models, and publishes it on GitHub Pages. docs/hosting.md has the steps.
name: Publish the page

on:
  workflow_dispatch:
    inputs:
      languages:
        description: Write in other languages than English too
        type: boolean
        default: false
      earlier:
        description: Read stories from earlier releases
        type: boolean
        default: true

permissions: {}

concurrency: publish

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Export the page
        env:
          STEGA_MODEL: ${{ inputs.languages && 'ibm-granite/granite-4.0-350m' || 'HuggingFaceTB/SmolLM2-360M' }}
          EARLIER: ${{ inputs.earlier }}
        run: |
          only=()
          if [ "$EARLIER" != true ]; then
            only=(--model "$STEGA_MODEL" --model HuggingFaceTB/SmolLM2-135M-Instruct)
          fi
          hash=$(python3 run.py web --export site "${only[@]}")
          echo "The page's hash is $hash." >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

  # Apart from the build, so that nothing that the build installs runs with the right to publish.
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
