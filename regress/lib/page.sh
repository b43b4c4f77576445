# SPDX-License-Identifier: ISC
# Shared by the tests of "audit --html". Source it after larch.sh.

command -v chromium-headless-shell >/dev/null || skip "no Chromium"

# page NAME ssh-larch|as_owner [AUDIT ARGS...]: writes $OBJ/NAME.html, and the
# same audit as $OBJ/NAME.json.
page() {
	_page=$OBJ/$1 _reader=$2
	shift 2
	$_reader audit --json "$@" >"$_page.json" 2>"$SAID" ||
	    fatal "no JSON: $(cat "$SAID")"
	works "writing $_page.html" $_reader audit --html "$_page.html" "$@"
}

# in_browser CHECK...: runs those functions of misc/check-page.py.
in_browser() {
	PYTHONPATH=$SRC/lib python3 -B "$SRC/misc/check-page.py" "$OBJ" "$@" ||
	    fail "in Chromium: $*"
}
