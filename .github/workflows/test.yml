name: test
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Debian's sources hold the arm64 packages too, and Ubuntu's do not.
          - { os: ubuntu-24.04, container: "buildpack-deps:bookworm" }
          - { os: ubuntu-24.04-arm }
          - { os: macos-15 }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      # For a QEMU that has SME2.
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - run: scripts/test

  # The switch on real Mach-O images: the wheels that call Accelerate, with their own test suites.
  python-macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # pip clones the checkout
      - uses: actions/setup-python@v5
        with:
          python-version: "3.x"
      - uses: mamba-org/setup-micromamba@v2
      - run: tests/python/run --suites
