# Add to .gitlab-ci.yml, and replace the address and the tag of racebook's repository.
# The runner's host needs `sysctl vm.mmap_rnd_bits=28`, which a container cannot set.
races:
  image: debian:12
  timeout: 90 minutes
  # A new push ends a merge request's older job. One on the default branch runs to its end.
  interruptible: true
  variables:
    RACEBOOK_REPOSITORY: https://example.invalid/racebook.git
    RACEBOOK_TAG: TAG
    TEST_COMMAND: opam exec -- dune runtest
    BASELINE: racebook.baseline
    REPEAT: "1"
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      interruptible: false
      variables:
        REPEAT: auto
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  before_script:
    - apt-get update && apt-get install -y git opam libunwind-dev pkg-config
    - git clone --depth 1 --branch "$RACEBOOK_TAG" "$RACEBOOK_REPOSITORY" /tmp/racebook
    - /tmp/racebook/scripts/install
    - opam init --bare --yes --disable-sandboxing
    - opam switch create tsan --yes ocaml-variants.5.3.0+options ocaml-option-tsan
    - opam install . --confirm-level=unsafe-yes --deps-only --with-test
  script:
    # With no token, as in a fork, local data and the baseline file stand in for the server.
    - test -n "$RACEBOOK_TOKEN" || unset RACEBOOK_URL
    - test -n "$RACEBOOK_TOKEN" || test ! -e "$BASELINE" || set -- --baseline "$BASELINE"
    - racebook run "$@" --repeat "$REPEAT" --timeout 600 --html races.html --junit races.xml
      --codequality races.json -- $TEST_COMMAND
  after_script:
    # Only into the file for the artifact: a server's races are for people to accept.
    - test -n "$RACEBOOK_TOKEN" || env -u RACEBOOK_URL racebook accept --baseline "$BASELINE" --prune
  artifacts:
    when: always
    paths: [races.html, $BASELINE]
    reports:
      junit: races.xml
      codequality: races.json
