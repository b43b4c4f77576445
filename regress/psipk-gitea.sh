# SPDX-License-Identifier: ISC
# long
# contrib/git's recipe for Gitea. Without one in $PATH it fetches conda-forge's.

tid="git hosting with Gitea"

GITEA=$(command -v gitea) || GITEA=$TOP/build/gitea/bin/gitea
if [ ! -x "$GITEA" ]; then
	command -v micromamba >/dev/null || skip "needs gitea or micromamba"
	micromamba create -qy --no-deps -p "$TOP/build/gitea" -c conda-forge \
	    gitea=1.25.5 || fatal "cannot fetch Gitea"
fi

. "$SRC/lib/git.sh"

cd "$OBJ" || fatal "no scratch folder"
WEB=http://127.0.0.1:$((PORT + 2))
FORGE=$OBJ/git
keys=$FORGE/.ssh/authorized_keys

# Gitea does not run as root, and our tree may be closed to its user.
account git /bin/sh
cp "$GITEA" "$PSIPK_GIT" "$FORGE"
PSIPK_GIT=$FORGE/psipk-git
cat >"$FORGE/app.ini" <<EOC
RUN_USER = git
WORK_PATH = $FORGE
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = $((PORT + 2))
ROOT_URL = $WEB/
OFFLINE_MODE = true
SSH_ROOT_PATH = $FORGE/.ssh
$(sed -n '/^    \[server\]/,/^$/s/^    \([A-Z]\)/\1/p' \
    "$TOP/contrib/git/README.md")
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
EOC
if [ "$(id -u)" = 0 ]; then
	ids=$(id -u nobody):$(id -g nobody)
	sed -i -e '/^nobody:/d' -e "s/^git:\*:0:[0-9]*:/git:*:$ids:/" \
	    "$NSS_WRAPPER_PASSWD"
	chown -R "$ids" "$FORGE"
	AS_FORGE="setpriv --reuid=${ids%:*} --regid=${ids#*:} --clear-groups"
else
	sed -i "s/^RUN_USER = .*/RUN_USER = $USER/" "$FORGE/app.ini"
fi

forge() (
	HOME=$FORGE USER=$(sed -n 's/^RUN_USER = //p' "$FORGE/app.ini")
	export HOME USER
	exec $AS_FORGE "$FORGE/gitea" -c "$FORGE/app.ini" "$@"
)

# api USER PATH [CURL ARGS...]
api() {
	_user=$1 _path=$2
	shift 2
	curl -sS --fail-with-body --noproxy '*' -u "$_user:password-$_user" \
	    -H 'Content-Type: application/json' "$@" "$WEB/api/v1/$_path" \
	    >"$OBJ/api.out" || fatal "$_path: $(cat "$OBJ/api.out")"
}

# upload USER KEY [PATH]
upload() {
	api "$1" "${3:-user/keys}" \
	    -d "{\"title\": \"$2\", \"key\": \"$(cat "$2.pub")\"}"
}

forge web >forge.log 2>&1 &
eventually curl -fs --noproxy '*' -o /dev/null "$WEB/api/healthz" ||
    fatal "Gitea did not start: $(cat forge.log)"
for name in alice bob; do
	forge admin user create --username $name --password password-$name \
	    --email $name@example.org --must-change-password=false \
	    >>forge.log 2>&1 || fatal "no user: $(cat forge.log)"
done
for name in laptop phone bob robot stranger; do
	new_key $name
done
upload alice laptop
"$PSIPK_GIT" nobody >>"$keys"
upload alice phone
upload bob bob
api alice user/repos -d '{"name": "project", "private": true}'
api alice repos/alice/project/collaborators/bob -X PUT \
    -d '{"permission": "read"}'
upload alice robot repos/alice/project/keys

host gitea.conf "s|https://git.example.org|$WEB|" \
    "AuthorizedKeysFile .ssh/authorized_keys" \
    "SetEnv LD_PRELOAD=$LD_PRELOAD NSS_WRAPPER_PASSWD=$NSS_WRAPPER_PASSWD \
    NSS_WRAPPER_GROUP=$NSS_WRAPPER_GROUP"
HOST_PORT=$PORT
url=git@somehost:alice/project

can "alice clones" laptop git clone $url a
has "$SERVER_LOG" "Accepted psipk for git"
commit a first
can "and pushes from another device" phone git -C a push origin HEAD:main
can "bob clones" bob git clone -b main $url b
cmp a/file b/file || fail "the clone differs"
commit b second
cannot "but does not push" bob git -C b push
has "$CLIENT_LOG" "permission denied for writing"
can "a deploy key" robot git ls-remote $url
cannot "a stranger" stranger git ls-remote $url
can "Gitea learns the key" phone git_ssh git@somehost
has "$CLIENT_LOG" "Hi there, alice"
has "$CLIENT_LOG" "the key named phone"
for name in laptop phone bob robot; do
	! pinned $name git || fail "$name was the main group"
done
_what="an ssh without psipk"
$STOCK/ssh -F "$OBJ/client_config" -p "$PORT" -i bob git@somehost \
    </dev/null >"$OUT" 2>"$CLIENT_LOG"
has "$CLIENT_LOG" "Hi there, bob"

HOST_PORT=$((PORT + 1)) CLIENT_OPTIONS=-oPsipkAuthentication=only
can "alice under her own name" phone \
    git -C b push alice@somehost:alice/project main
pinned phone alice || fail "her name is not pinned"
for name in laptop phone; do
	can "Gitea cannot tell her $name" $name git_ssh alice@somehost
	has "$CLIENT_LOG" "the key named laptop"
done
can "bob under his" bob git_ssh bob@somehost
has "$CLIENT_LOG" "Hi there, bob"
for name in alice missing; do
	cannot "bob as $name" bob git_ssh $name@somehost
	has "$CLIENT_LOG" "Permission denied (psipk)"
done
cannot "a deploy key as alice" robot git_ssh alice@somehost

# Gitea writes the whole file again when a key goes.
api alice user/keys/1 -X DELETE
grep -q ' nobody$' "$keys" || fail "Gitea dropped the empty main group"
cannot "a key that was removed" laptop git_ssh alice@somehost
can "her other key" phone git_ssh alice@somehost
has "$CLIENT_LOG" "the key named phone"

stop_listening
