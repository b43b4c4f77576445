# SPDX-License-Identifier: ISC
# The installed bash completion offers commands and their options.

tid="shell completion"

# offers EXPECTED WORD...: completes the last WORD.
offers() {
	expected=$1
	shift
	found=$(bash -c '. "$0/$1"
	    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
	    _openssh_psipk "$1" "${!#}"
	    echo "${COMPREPLY[*]}"' $PREFIX/share/bash-completion/completions "$@")
	[ "$found" = "$expected" ] || fail "$*: got \"$found\""
}

offers "enroll" ssh-larch en
offers "--presignatures" ssh-larch enroll --p
offers "" ssh-larch audit --p
offers "--since" ssh-larch audit --json --s
offers "adopt add" ssh-larch ad
offers "--dry-run --retire --yes" ssh-larch adopt --
offers "--json" ssh-larch coverage --
offers "--html" ssh-larch audit --ht
offers "upgrade" ssh-larch u
offers "--keep-presignatures --owner --recoverable --yes" ssh-larch upgrade --
offers "--type" ssh-larch register name --t
offers "-f" ssh-larch register name -f
offers "" ssh-larch register name -f ""
offers "serve suspend" larchd s
offers "--listen --login-rate" larchd serve --l
offers "check forget" ssh-psipk ""
offers "--json" ssh-psipk check --j
