#!/usr/bin/env bash
# usage: macho.sh SWITCH linked|wheels
set -euo pipefail
# shellcheck source=scripts/lib/tools.sh
source "$(dirname "$0")/../../scripts/lib/tools.sh"
have ld64.lld-19 || { say "lld-19 is not installed" && exit 77; }
images=(linked)
if [[ $2 == wheels ]]; then
    images=("$cache"/macos-wheels/*.whl)
    [[ -e ${images[0]} ]] || { say "the macOS wheels are not installed" && exit 77; }
fi
exec python3 -B "$root/tests/switch/macho.py" "$1" "${images[@]}"
