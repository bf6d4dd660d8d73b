#!/usr/bin/env bash
# usage: macho.sh SWITCH linked|wheels
set -euo pipefail
# shellcheck source=scripts/lib/tools.sh
source "$(dirname "$0")/../../scripts/lib/tools.sh"
[[ -x $cache/lief/bin/python ]] || { say "LIEF is not installed" && exit 77; }
images=(linked)
if [[ $2 == wheels ]]; then
    images=("$cache"/macos-wheels/*.whl)
    [[ -e ${images[0]} ]] || { say "the macOS wheels are not installed" && exit 77; }
fi
exec "$cache/lief/bin/python" -B "$root/tests/switch/macho.py" "$1" "${images[@]}"
