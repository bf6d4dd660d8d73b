# Runs Mopa on an SME chip: CircleCI's free plan has M4 Pro machines. docs/testing.md says how to turn
# it on. It is one job, since timings want the machine to themselves; the quickest steps come first,
# and each runs even if one before it failed.
version: 2.1

jobs:
  m4-pro:
    macos:
      xcode: "26.6"
    resource_class: m4pro.medium
    environment:
      HOMEBREW_NO_AUTO_UPDATE: "1"
      HOMEBREW_NO_INSTALL_CLEANUP: "1"
    steps:
      - checkout
      - run:
          name: Build, and see that SME is in use
          command: |
            mkdir results
            brew install micromamba
            scripts/build release
            build/release/mopa-info | tee results/info.txt
            grep -q '^backend: *sme2' results/info.txt
      - run:
          name: Self-test
          when: always
          command: build/release/mopa-info --self-test 2>&1 | tee results/self-test.txt
      - run:
          name: Calibration
          when: always
          command: build/release/mopa-info --calibrate 2>&1 | tee results/calibration.txt
      - run:
          name: Tests
          when: always
          command: scripts/test release 2>&1 | tee results/tests.txt
      - run:
          name: Python package
          when: always
          command: tests/python/run 2>&1 | tee results/python.txt
      - run:
          name: Report against Accelerate and OpenBLAS
          when: always
          command: scripts/bench --time 0.1 --report=results/report.html | tee results/report.txt
      - store_artifacts:
          path: results

workflows:
  sme:
    jobs:
      - m4-pro
