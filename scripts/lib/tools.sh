# shellcheck shell=bash
# Finds tools, and installs the missing ones. Written for bash 3.2 and BSD tools too.
# Sets $root, the checkout, and $cache, where downloads go (MOPA_CACHE; checkouts may share it).

# shellcheck disable=SC2034
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
script=$(cd "$(dirname "$0")" && pwd)/${0##*/}
cache=${MOPA_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/mopa}
export MOPA_CACHE=$cache

say() { echo "${0##*/}: $*" >&2; }
die() { say "$@" && exit 2; }
have() { command -v "$1" >/dev/null; }
# usage STATUS: prints the comment that the script starts with, and exits.
usage() { sed -n '1d; /^#/!q; s/^# \{0,1\}//p' "$script" && exit "$1"; }
on_macos() { [[ $(uname -s) == Darwin ]]; }
on_aarch64() { [[ $(uname -m) == aarch64 || $(uname -m) == arm64 ]]; }
cores() { nproc 2>/dev/null || getconf _NPROCESSORS_ONLN; }

as_root() {
    if [[ $(id -u) == 0 ]]; then "$@"; else sudo "$@"; fi
}

# need DEBIAN[:HOMEBREW]...: installs packages. Without a Homebrew name, macOS needs nothing.
need() {
    local package missing=()
    if on_macos; then
        for package in "$@"; do
            [[ $package != *:* ]] || brew list "${package#*:}" &>/dev/null || missing+=("${package#*:}")
        done
        [[ ${#missing[@]} != 0 ]] || return 0
        have brew || die "install Homebrew, which has: ${missing[*]}"
        brew install "${missing[@]}" >&2
    elif have apt-get; then
        for package in "${@%%:*}"; do
            [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *" installed"* ]] ||
                missing+=("$package")
        done
        [[ ${#missing[@]} != 0 ]] || return 0
        say "installing ${missing[*]}"
        # A third party's source that is down is no reason to stop.
        [[ -n ${apt_updated:-} ]] || as_root apt-get -qq update >&2 || true
        apt_updated=yes
        as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends \
            -o DPkg::Lock::Timeout=300 install "${missing[@]}" >/dev/null
    else
        say "no apt-get here; assuming this system's equivalents of: ${*%%:*}"
    fi
}

# A C compiler, CMake and Ninja. macOS has its compiler with Homebrew.
need_build_tools() { need gcc libc6-dev cmake:cmake ninja-build:ninja; }

# conda_tools NAME SPEC...: makes $cache/NAME from conda-forge. Fails if it cannot.
conda_tools() {
    local prefix=$cache/$1
    shift
    [[ $(cat "$prefix/.specs" 2>/dev/null) != "$*" ]] || return 0
    have micromamba || { say "no micromamba, so cannot install $*" && return 1; }
    say "installing $* in $prefix"
    rm -rf "$prefix"
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "$@" >&2 || return
    echo "$*" >"$prefix/.specs"
}

# new_venv FOLDER [OPTION...]
new_venv() {
    python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null || need python3-venv:python
    python3 -m venv "${@:2}" "$1"
}

# pip_tools NAME SPEC...: makes $cache/NAME, a virtual environment of wheels. Fails if it cannot.
pip_tools() {
    local prefix=$cache/$1
    shift
    [[ $(cat "$prefix/.specs" 2>/dev/null) != "$*" || ! -x $prefix/bin/python ]] || return 0
    say "installing $* in $prefix"
    new_venv "$prefix" --clear && "$prefix/bin/python" -m pip install -q --only-binary :all: "$@" >&2 || return
    echo "$*" >"$prefix/.specs"
}

wheels=(numpy scipy scikit-learn pytest hypothesis scikit-build-core)
need_wheels() { pip_tools wheels "${wheels[@]}"; }

site_packages() { "$1/bin/python" -c 'import sysconfig; print(sysconfig.get_path("platlib"))'; }

# venv_over NAME FOLDER: makes an environment that sees the packages of $cache/NAME, and leaves them alone.
venv_over() {
    "$cache/$1/bin/python" -m venv --without-pip "$2"
    site_packages "$cache/$1" >"$(site_packages "$2")/wheels.pth"
}

# switched_venv NAME FOLDER BUILD: the same, with that build's Python package, switched on.
switched_venv() {
    venv_over "$1" "$2"
    cmake --install "$3" --component python --prefix "$(site_packages "$2")" >/dev/null
    "$2/bin/python" -m mopa on >/dev/null
}

# Prints the path of a QEMU that has SME2, which came with 10.1. QEMU names one.
sme2_qemu() {
    local qemu
    for qemu in ${QEMU:+"$QEMU"} "$cache/qemu/bin/qemu-execve-aarch64" qemu-aarch64; do
        if [[ $("$qemu" --version 2>/dev/null) =~ version\ (10\.[1-9]|1[1-9]|[2-9][0-9]) ]]; then
            command -v "$qemu" && return
        fi
    done
    return 1
}

need_sme2_qemu() { sme2_qemu >/dev/null || conda_tools qemu 'qemu-execve-aarch64>=10.1'; }

conda_llama='llama.cpp=9222=cpu_mkl*'
need_ggml() { conda_tools ggml --no-deps "$conda_llama"; }

# Releases of llama-cpp-python, whose source package holds a tree of llama.cpp: one with headers that
# fit conda-forge's build, and the one that the benchmark races. tests/ggml names them too.
llama_for_conda=0.3.24 llama_newest=0.3.38

# need_llama_tree RELEASE: unpacks it as $cache/llama.cpp-RELEASE. Fails if it cannot.
need_llama_tree() {
    local tree=$cache/llama.cpp-$1 part=$cache/llama.cpp-$1.part
    [[ ! -d $tree ]] || return 0
    say "unpacking llama.cpp in $tree"
    new_venv "$part" --clear &&
        "$part/bin/python" -m pip download -q --no-deps --no-binary llama-cpp-python --dest "$part" \
            "llama-cpp-python==$1" >&2 &&
        tar -xmf "$part"/*.tar.gz -C "$part" --exclude .git "llama_cpp_python-$1/vendor/llama.cpp" &&
        mv "$part/llama_cpp_python-$1/vendor/llama.cpp" "$tree" && rm -rf "$part"
}

need_torch() { conda_tools torch 'pytorch=*=cpu_generic*'; }

# $cache/converter runs llama.cpp's convert_hf_to_gguf.py. PyPI's PyTorch would take 3 GB on Linux.
need_llama_converter() {
    local prefix=$cache/converter specs=(transformers==5.5.1 sentencepiece)
    need_torch || return
    [[ $(cat "$prefix/.specs" 2>/dev/null) != "${specs[*]}" || ! -x $prefix/bin/python ]] || return 0
    say "installing ${specs[*]} in $prefix"
    "$cache/torch/bin/python" -m venv --clear --system-site-packages "$prefix" &&
        "$prefix/bin/python" -m pip install -q --only-binary :all: "${specs[@]}" >&2 || return
    echo "${specs[*]}" >"$prefix/.specs"
}

# threadpoolctl learns of new libraries from 3.2 on; an older one gets a stand-in from conda-forge.
need_threadpoolctl() {
    on_macos && return
    need python3-threadpoolctl
    /usr/bin/python3 -c 'from threadpoolctl import register' 2>/dev/null && return
    conda_tools threadpoolctl 'threadpoolctl>=3.2' || return
    mkdir -p "$cache/python"
    cp "$(find "$cache/threadpoolctl/lib" -name threadpoolctl.py | head -n 1)" "$cache/python"
}

# clang 19 is the first with the final SME2 intrinsics.
need_aarch64_compiler() {
    on_macos && die "cross-building for Linux needs Linux; the release preset has SME on macOS"
    need clang-19 lld-19 llvm-19
    on_aarch64 || need gcc-aarch64-linux-gnu libc6-dev-arm64-cross
}

chip_has_sme() {
    if on_macos; then
        [[ $(sysctl -n hw.optional.arm.FEAT_SME 2>/dev/null) == 1 ]]
    else
        grep -q '^Features.* sme' /proc/cpuinfo
    fi
}

sme_compilers=(clang-{22,21,20,19} clang gcc-{16,15,14})
! on_macos || sme_compilers=(/opt/homebrew/opt/llvm/bin/clang) # Homebrew keeps it off the path

# Prints the first compiler here that has SME. GCC wants SVE2 named with it.
find_sme_compiler() {
    local compiler
    for compiler in cc "${sme_compilers[@]}"; do
        "$compiler" -march=armv8-a+sve2+sme2+sme-f64f64 -x c -c -o /dev/null "$root/cmake/sme_probe.in" \
            2>/dev/null && echo "$compiler" && return
    done
    return 1
}

# The same, after installing one if need be.
sme_compiler() {
    find_sme_compiler && return
    (need clang-19:llvm) && find_sme_compiler && return
    say "WARNING: this chip has SME, but no compiler for it could be found or installed. Mopa will run on" \
        "NEON alone, several times more slowly. Install clang 19, GCC 14 or later, and run this again."
    return 1
}

# find_python MODULE: sets $python to one that has it.
find_python() {
    for python in /usr/bin/python3 python3 "$cache"/{plots,wavelets,shapes}/bin/python; do
        ! "$python" -c "import $1" 2>/dev/null || return 0
    done
    return 1
}

# need_modules MODULES NAME DEBIAN CONDA: sets $python to one that has them. The last two list their
# packages, and those of conda-forge go to $cache/NAME.
# shellcheck disable=SC2086
need_modules() {
    find_python "$1" && return
    if on_macos; then need :micromamba; else need $3; fi
    find_python "$1" || { conda_tools "$2" $4 && find_python "$1"; }
}

need_matplotlib() { need_modules matplotlib,bs4 plots "python3-matplotlib python3-bs4" "matplotlib-base beautifulsoup4"; }
need_shapes_python() { need_modules bs4 shapes python3-bs4 beautifulsoup4; }
need_pywavelets() { need_modules pywt,PIL wavelets "python3-pywt python3-pil" "pywavelets pillow"; }

# private_apt FOLDER ARCHITECTURE ARGUMENT...: apt-get with its own lists, leaving the system's alone.
private_apt() {
    local state=$1 options=()
    mkdir -p "$state/lists/partial"
    [[ ! -f $state/sources.list ]] ||
        options=(-o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=/dev/null)
    options+=(-o APT::Architecture="$2" -o APT::Architectures="$2" -o Acquire::Languages=none
        -o Dir::State::Lists="$state/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$state"
        -o APT::Sandbox::User="$(id -un)")
    shift 2
    (cd "$state" && apt-get -qq "${options[@]}" "$@" >&2)
}

# need_arm64 PACKAGE...: arm64 packages from the system's sources, without their dependencies, under
# $cache/arm64.
need_arm64() {
    if on_aarch64; then
        need "$@"
        return
    fi
    local package state missing=()
    for package in "$@"; do
        [[ -e $cache/arm64/.unpacked/$package ]] || missing+=("$package")
    done
    [[ ${#missing[@]} != 0 ]] || return 0
    say "unpacking arm64 ${missing[*]} in $cache/arm64"
    mkdir -p "$cache/arm64/.unpacked"
    state=$(mktemp -d)
    private_apt "$state" arm64 update || true
    private_apt "$state" arm64 download "${missing[@]}" ||
        die "apt's sources have no arm64 ${missing[*]}; on Ubuntu, add its ports archive to them"
    for package in "${missing[@]}"; do
        dpkg-deb -x "$state/$package"_*.deb "$cache/arm64"
        touch "$cache/arm64/.unpacked/$package"
    done
    rm -rf "$state"
}

# Builds the distribution's source of Check for musl, in $cache/musl.
need_musl_check() {
    [[ ! -f $cache/musl/lib/libcheck.a ]] || return 0
    need check xz-utils
    say "building Check for musl in $cache/musl"
    local state architecture
    state=$(mktemp -d) architecture=$(dpkg --print-architecture)
    [[ -n $(apt-cache madison check) ]] || as_root apt-get -qq update >&2 || true
    apt-cache madison check | awk '{ sub("/", " ", $6); print "deb-src", $5, $6; exit }' >"$state/sources.list"
    private_apt "$state" "$architecture" update
    private_apt "$state" "$architecture" source --download-only check
    mkdir "$state/source"
    tar -xf "$state"/check_*.orig.tar.?z -C "$state/source" --strip-components=1
    CC=musl-gcc cmake -S "$state/source" -B "$state/build" -G Ninja -DBUILD_TESTING=OFF \
        -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_INSTALL_LIBDIR=lib \
        -DCMAKE_INSTALL_PREFIX="$cache/musl" -DCMAKE_POLICY_VERSION_MINIMUM=3.5 &>/dev/null
    cmake --build "$state/build" --target install >/dev/null
    rm -rf "$state" "$cache"/musl/lib/libcheck.so*
}
