# SPDX-License-Identifier: ISC
# "larchd invite --csv", with files as spreadsheets and people save them.

tid="inviting a list of people"
. "$SRC/lib/larchd.sh"

FILE=$OBJ/people.csv
CSV=$OBJ/invitations.csv
start_log

# invite FORMAT [ARGS...]: from a file that printf makes.
invite() {
	# shellcheck disable=SC2059
	printf "$1" >"$FILE"
	shift
	operator invite --url "$LOG_URL" --csv "$FILE" "$@" >"$CSV"
}

open_labels() {
	sql "SELECT CAST(label AS TEXT) FROM invitations ORDER BY label" |
	    paste -sd /
}

# reads DESCRIPTION FORMAT [ARGS...]: it invites the same two as a clean file.
reads() {
	_about=$1
	shift
	works "$_about" invite "$@"
	same "$_about" "Ann Lee/Zoë" "$(open_labels)"
	sql "DELETE FROM invitations"
}

# refuses TEXT FORMAT [ARGS...]
refuses() {
	_cause=$1
	shift
	fails "$_cause" invite "$@"
	said "$_cause"
	same "invited in spite of it" "" "$(open_labels)$(cat "$CSV")"
}

reads "one column, and no last newline" 'name\nAnn Lee\nZoë'
reads "Excel" '\357\273\277Team,Name\r\n"a, b",Ann Lee\r\n,Zoë\r\n,\r\n,\r\n'
reads "semicolons" 'sep=;\r\nName;Pay\r\nAnn Lee;1,5\r\nZoë;2,5\r\n'
reads "tabs" 'Team\tFull Name\t\n\tAnn Lee\t\na,b\t"Zoë"\t\n'
reads "old line ends" 'label\rAnn Lee\r\rZoë\r'
reads "a title" 'Staff, May\n\n,NAME ,Team\n,Ann Lee,"a\nb"\n,Zoë\n'
reads "pasted spaces" 'name\n  Ann\302\240 Lee \n"Zoë\302\240\n"\n'
reads "two files in one" 'name,team\nAnn Lee,a\nname,team\nZoë,b\n'
reads "the best column" 'name,E-Mail\nx,Ann Lee\ny,Zoë\n'
reads "a named column" 'email,Wer\nx,Ann Lee\ny,Zoë\n' --column wer

refuses "CSV UTF-8" 'name\nZo\353\n'
refuses "CSV UTF-8" '\377\376n\0a\0m\0e\0\n\0A\0'
refuses "add a header" 'Ann Lee\nZoë\n'
refuses "add a header" ''
refuses 'no row names a column "id"' 'name\nAnn\n' --column id
refuses "nobody under its header" 'name\n\n'
refuses "two columns named" 'name,Name\na,b\n'
refuses "row 3 has more cells" 'name,team\nAnn,a\nLee, Bob,b\n'
refuses 'row 4 has nothing under "name"' 'name,n\r\nAnn,1\r\n\r\n,1\r\n'
refuses "row 2 has a stray double quote" 'name,n\nAnn,"x\nBob,"y"\n'
refuses "row 3 has a stray double quote" 'name\nAnn\n"Bob\nCy\n'
refuses "rows 2 and 4 both have" 'name\nAnn\nBob\nann\n'
refuses 'row 3: the label "17" would pass' 'name\nAnn\n17\n'
refuses "invisible" 'name\nA\033[2Jnn\n'
refuses "more than 256 columns" "name$(printf %0256d 0 | tr 0 ,)x\n"
refuses "more than 10000 people" "name\n$(seq -f p%g 10001)"
refuses "either --label or --csv" 'name\nAnn\n' --label x

works "cells that a spreadsheet would run" \
    invite 'name,note\n=1+1,"a;@b"\n"x,""y""",-2\n'
cat >"$OBJ/expected" <<'EOC'
name,note,invitation,expires
'=1+1,"a;'@b"
"x,""y""",'-2
EOC
tr -d '\r' <"$CSV" | sed 's/,larch-invite-.*Z$//' | diff "$OBJ/expected" - ||
    fail "the output differs"
larch_enroll 0 "$(grep -o 'larch-invite-[^,]*' "$CSV" | head -n 1)"
same "its account" "=1+1" "$(operator accounts --json | json_field label)"

works "a list that has grown" invite '\357\273\277name;n\n=1+1\n"x,""y"""\nCy\n'
said 'row 2: "=1+1" has account 1' 'row 3: "x,"y"" has an open' "invited 1 of 3"
same "the new one alone, in the file's own dialect" \
    "$(printf '\357\273\277name;n;invitation\nCy;;larch')" \
    "$(sed 's/;expires.*//; s/-invite-.*//' "$CSV")"
sql "DELETE FROM invitations"

CSV=/dev/full
fails "a full disk" invite 'name\nAnn\nBob\n'
said "no invitation was kept"
same "invitations that nobody saw" "" "$(open_labels)"

{ echo email; seq -f p%g@example.org 10000; } |
    operator invite --url "$LOG_URL" --csv - >"$OBJ/many" 2>"$SAID"
same "the most at once, from a pipe" 10000 \
    "$(grep -o 'larch-invite-[^,]*' "$OBJ/many" | sort -u | wc -l)"
stop_log
