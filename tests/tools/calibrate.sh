#!/usr/bin/env bash
# usage: calibrate.sh MOPA_INFO [likely|cautious]
# Every loop and race runs. With the name of a modelled chip, whose clock the program then reads, each
# cost must come out within 15% of that chip's.
set -euo pipefail
# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/../support/expect.sh"
# shellcheck disable=SC2206
calibrate=($MOPA_TEST_LAUNCH "$1" --calibrate)
chip=${2:-}

! "${calibrate[@]}" --quickly 2>/dev/null || die "an unknown option was accepted"
if [[ $MOPA_TEST_BACKEND != sme* ]]; then
    message=$(MOPA_BACKEND=generic "${calibrate[@]}" 2>&1) && die "it calibrated without SME"
    [[ $message == *"needs an SME backend"* ]] || die "it said: $message"
    exit
fi

[[ $MOPA_TEST_EMULATED == 0 ]] || calibrate+=(--quick)
output=$(CLOCK=$chip "${calibrate[@]}" 2>&1)
echo "$output"
! grep -E '\b(nan|inf)\b|MOPA_TUNE:' <<<"$output" || die "a figure is no number, or a knob is unknown"
for line in 'units by timing: [1-9]' 'sme_overlap=0 .*[0-9]$' 'sme_split_depth=0 .*changes the last bits' \
    'sme_mask_ns=[1-9]' '(No setting gains|MOPA_TUNE=sme_)'; do
    grep -qE "^$line" <<<"$output" || die "no line is like '$line'"
done

# A cost of nothing may be off by 15% of the cautious guess.
awk -v chip="$chip" '
    /^(outer products \(|cycles|percent|MB)/ {
        rows++; measured = $(NF - 2); guess = chip == "likely" ? $(NF - 1) : $NF
        slack = 0.15 * (guess > 0 ? guess : $NF)
        if (chip && (measured < guess - slack || measured > guess + slack)) { print "off: " $0; failed = 1 }
    }
    END { exit failed || rows != 14 }' <<<"$output"

# The model's clock is exact, so a setting that moves products to NEON shows unless it was not applied.
[[ -z $chip ]] || awk '/^sme_least_work=8192 / { told = $3 != 1 || $4 != 1 } END { exit !told }' <<<"$output" ||
    die "the race saw no effect of sme_least_work"
