# Copy to .github/workflows/races.yml, and replace OWNER/racebook@COMMIT.
name: Races

on:
  push:
    branches: [main]
  pull_request:
  merge_group:

permissions:
  contents: read

# A new push ends a pull request's older job. One on the default branch runs to its end.
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  races:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      # This comes first, as the compiler itself runs under ThreadSanitizer.
      - name: Prepare for ThreadSanitizer
        run: |
          sudo sysctl -w vm.mmap_rnd_bits=28
          sudo apt-get update
          sudo apt-get install -y libunwind-dev
      - uses: ocaml/setup-ocaml@v3
        with:
          ocaml-compiler: ocaml-variants.5.3.0+options,ocaml-option-tsan
      - run: opam install . --deps-only --with-test
      - uses: OWNER/racebook@COMMIT
        with:
          command: opam exec -- dune runtest
          options: --timeout 600
