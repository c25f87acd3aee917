# For C or C++, in a container and with two compilers.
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
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        cc: [gcc, clang]
    container:
      image: debian:12
      # Docker's filter would refuse `setarch -R`, and a container cannot set vm.mmap_rnd_bits.
      options: --security-opt seccomp=unconfined
    steps:
      # Without git, actions/checkout only downloads the files.
      - run: apt-get update && apt-get install -y git make gcc clang libclang-rt-dev
      - uses: actions/checkout@v7
      - uses: OWNER/racebook@COMMIT
        with:
          command: setarch -R make test CC=${{ matrix.cc }}
          options: --timeout 600
