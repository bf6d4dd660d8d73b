#!/usr/bin/env bash
# usage: run.sh BUILD TEST
# shellcheck source=tests/switching/installed.sh
source "$(dirname "$0")/installed.sh"
python=/usr/bin/python3
export PYTHONDONTWRITEBYTECODE=1
"$python" -c 'import numpy' || skip python3-numpy

test_run() {
    expect "mopa: "{dgemm,dgesv,dpotrf}" " -- mopa-run "$python" "$here/factor.py"
    # Through a link, for a grandchild, and with nothing said.
    ln -s "$prefix/bin/mopa-run" link
    [[ $(./link sh -c "$python - || false" <"$here/factor.py" 2>&1) == "loaded: "*"mopa"*" ." ]] || die "it was not quiet"
    [[ $(mopa-run "$python" -c 'import numpy, os; numpy.ones(9) @ numpy.ones(9); os._exit(0)' 2>&1) == "" ]] ||
        die "a dot product went unnoticed"
    expect "mopa: dgemm " -- mopa-run env LD_BIND_NOW=1 "$python" "$here/factor.py"

    # The drop-ins follow the variables of the library that they replace.
    ends_with 0 "threads: 37" env OPENBLAS_NUM_THREADS=37 LD_LIBRARY_PATH="$lib/mopa" "$python" -c '
import ctypes, numpy
print("threads:", ctypes.CDLL("libblas.so.3").mopa_get_num_threads())'

    ends_with 7 "[a b][][--profile]" mopa-run sh -c 'printf "[%s]" "$@"; exit 7' sh "a b" "" --profile
    ends_with 125 usage mopa-run
    ends_with 125 "no option --fast" mopa-run --fast true
    ends_with 127 "no program 'absent'" mopa-run absent
    mkdir temporary
    TMPDIR=temporary mopa-run --profile "$python" "$here/factor.py"
    rmdir temporary
}

test_run_unnoticed() {
    "$python" "$here/launcher.py"
    echo 'int main(void) { return 3; }' | cc -fsanitize=address -x c - -o sanitized
    ends_with 3 "no call reached Mopa" mopa-run ./sanitized
}

test_run_reasons() {
    ends_with 0 "no call reached Mopa. Most likely it made no BLAS call" mopa-run true
    echo 'int main(void) { return 0; }' | cc -static -x c - -o static
    ends_with 0 "linked statically" mopa-run ./static
}

test_run_profile() {
    local job='import numpy as np
for _ in range(3): np.ones((300, 200)) @ np.ones((200, 100))
np.ones((4, 5), "f") @ np.ones((6, 5), "f").T'
    mopa-run --profile=profile sh -c "$python -c \"\$0\" && $python -c \"\$0\"" "$job"
    cat profile
    sed -n 2p profile | grep -E "^# [0-9.]+ s in Mopa, [0-9.]+% of the run's [0-9.]+ s$"
    grep -E '^#   dgemm +# .* calls=6 ' profile
    grep -E '^dgemm:row:NN:300x100x200:b0 +# .* calls=6 ' profile
    grep -E '^sgemm:row:NT:4x6x5:b0 +# .* calls=2 ' profile
    sed -n 's/^[^#].*seconds=//p' profile | sort -c -rn
    ends_with 125 "cannot write absent/profile" mopa-run --profile=absent/profile touch started
    [[ ! -e started ]] || die "the program ran although its profile could not be kept"

    # A pool's workers are killed, and more shapes than a table holds make few lines.
    mopa-run --profile "$python" -c 'import multiprocessing, numpy as np
def multiply(i): np.ones((2 + i % 50, 2)) @ np.ones((2, 2 + i // 50))
with multiprocessing.Pool(2) as pool: pool.map(multiply, range(2500))' 2>verdict
    cat verdict
    grep -E '^#   dgemm +# 100.0% calls=2500 ' verdict
    grep -E '^# and 249[0-9] more' verdict
}

test_run_compare() {
    # shellcheck disable=SC2016
    local job='read -r line; echo "$line ${MOPA_SWITCH:-0}" >>runs'
    echo input >input
    ends_with 0 "over 3 pairs of runs" mopa-run --compare=3 sh -c "$job" <input
    [[ $(tr -d '\n' <runs) == "input 1input 1input 0input 0input 1input 1input 0" ]] || die "the runs were $(cat runs)"
    ends_with 0 "x the speed; with 95% confidence" mopa-run --compare=2 true
    # shellcheck disable=SC2016
    ends_with 4 "failed without Mopa" mopa-run --compare sh -c '[ -n "${MOPA_SWITCH:-}" ] || exit 4'
    ends_with 125 "from 2 to 1000, not '1'" mopa-run --compare=1 true
}

"test_$2"
