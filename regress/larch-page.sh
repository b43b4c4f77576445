# SPDX-License-Identifier: ISC

tid="the audit as a page"

. "$SRC/lib/psipk.sh"
. "$SRC/lib/owner.sh"
. "$SRC/lib/page.sh"

# claim KEY NAMESPACE: leaves a record whose note has that text.
claim() {
	echo message | $SSHKEYGEN -q -Y sign -n "$2" -f "$OBJ/$1" \
	    >/dev/null 2>"$SAID" || fatal "cannot sign: $(cat "$SAID")"
}

use_log main
serve
larch_enroll
page empty ssh-larch

larch_register prod
larch_register '</script><script>window.hit=1</script>' "$OBJ/script"
larch_register "$(printf 'Caf\303\251 @SCRIPT@ &lt; \\u003c "%090d' 0)" \
    "$OBJ/long"
claim prod git-tag
claim prod '</SCRIPT ><!--'
claim script '<img src=x onerror="window.hit=1">'
claim long "$(printf 'a\033[2J\342\200\256\377\n@RECORDS@')"
page clean ssh-larch
said "Wrote 4 records to $OBJ/clean.html"
page narrowed ssh-larch --name prod --since 2020-01-01

verbose "$tid: the file"
mkdir "$OBJ/pages"
html=$OBJ/pages/audit.html
echo old >"$html"
chmod 644 "$html"
ln "$html" "$OBJ/old"
(umask 0 && ssh-larch audit --html "$html" >/dev/null) || fail "no page"
same "its mode" 600 "$(stat -c %a "$html")"
same "it is replaced, and not written over" old "$(cat "$OBJ/old")"
cp "$html" "$OBJ/before"
fails "a full disk" sh -c \
    'trap "" XFSZ; ulimit -f 16; exec ssh-larch audit --html "$0"' "$html"
said "Cannot write the page to $html: File too large"
cmp -s "$html" "$OBJ/before" || fail "a failed write damaged the page"
same "nothing is left over" audit.html "$(ls -A "$OBJ/pages")"
works "an earlier page of any name" ssh-larch audit --html "$OBJ/before"

cp "$OBJ/prod" "$OBJ/prod.copy"
fails "a key file" ssh-larch audit --html "$OBJ/prod"
said "a file of another kind"
cmp -s "$OBJ/prod" "$OBJ/prod.copy" || fatal "the key is lost"
ln -s prod "$OBJ/link.html"
mkfifo "$OBJ/fifo.html"
for file in pages link.html fifo.html; do
	fails "to $file" ssh-larch audit --html "$OBJ/$file"
	said "Name a regular file"
done
fails "no file's name" ssh-larch audit --html --owner
said "--html takes a file's name"
fails "no such folder, before the code is asked for" \
    with "" as_owner audit --html "$OBJ/none/audit.html"
said "No such file or directory"
for option in --json --csv --follow --acknowledge; do
	fails "with $option" ssh-larch audit --html "$html" $option
	said "--html takes no"
done
check_gives 0 "all is well" --html "$html"

cp -a "$LARCH_HOME" "$LOG_DIR.stolen"
on stolen claim prod thief
page alarm ssh-larch
said "1 record that this device did not send"
check_gives 3 "a theft" --html "$OBJ/checked.html"
works "acknowledging" ssh-larch audit --acknowledge
page acknowledged ssh-larch

add_device '<b>idle' >/dev/null || fatal "no second device"
desk=$(add_device '<i>desk') || fatal "no third device"
on '<i>desk' larch_register backup
on '<i>desk' claim backup file
page owner as_owner
page desk as_owner --device "$desk"

authorize prod
accepted psipk "a login" -i "$OBJ/prod"
mkdir -p "$HOME/.ssh"
echo "<u>server $(cat "$OBJ/ssh-ed25519.pub")" >"$HOME/.ssh/known_hosts"
page login ssh-larch

stop_log
cp "$html" "$OBJ/before"
fails "the log is down" ssh-larch audit --html "$html"
cmp -s "$html" "$OBJ/before" || fail "a failed audit replaced the page"

in_browser verdicts hostile_text login owner keyboard phone many days policy
