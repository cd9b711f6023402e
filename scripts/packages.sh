# shellcheck shell=bash
# Shared by the scripts: installs what is missing, and says so on standard error.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

# install_packages PACKAGE...
install_packages() {
    [ $# -gt 0 ] || return 0
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    if ! command -v apt-get >/dev/null || ! command -v "${as_root[0]:-true}" >/dev/null; then
        echo "foldstack: install these packages (Debian's names), then try again: $*" >&2
        exit 1
    fi
    echo "foldstack: installing $*" >&2
    # Standard input may be the capture, and standard output the result.
    {
        "${as_root[@]}" apt-get update -qq || true
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
    } </dev/null >&2
}

# need_programs PROGRAM[:PACKAGE]...
need_programs() {
    local entry missing=()
    for entry; do
        type -P "${entry%%:*}" >/dev/null || missing+=("${entry##*:}")
    done
    install_packages "${missing[@]}"
}

# need_python_modules MODULE[:NAME]...   for Debian's Python, from the package python3-NAME
need_python_modules() {
    local entry missing=()
    for entry; do
        /usr/bin/python3 -c "import ${entry%%:*}" 2>/dev/null || missing+=("python3-${entry##*:}")
    done
    install_packages "${missing[@]}"
}

need_clang() {
    need_programs clang
    [ -d "$(clang -print-runtime-dir)" ] || install_packages libclang-rt-dev
}

# configure [OPTION]...
configure() {
    local missing
    need_programs python3
    read -ra missing < <(python3 "$root/configure.py" --list-missing "$@" </dev/null)
    install_packages "${missing[@]}"
    python3 "$root/configure.py" "$@" </dev/null >&2
}
