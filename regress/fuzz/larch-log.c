/* SPDX-License-Identifier: ISC */
/* The log, on a database in memory that can be put back as it was. */

#include "includes.h"

#include <limits.h>

#include "regress/fuzz/larch.h"

struct service log_service;
u_char log_token[LARCH_TOKEN_LEN];
struct store log_store;

static struct store saved;
static struct keyring keyring;
static struct session session;	/* an input is one connection */
static uint64_t now = FUZZ_START;

static void
open_store(struct store *s)
{
	s->keyring = &keyring;
	s->db = db_new(":memory:", 0);
	OK(store_prepare(s));
}

void
log_setup(void)
{
	/* Rates would carry over between inputs; quotas are within reach. */
	static const struct limits limits = {
		.request_rate = UINT_MAX, .login_rate = UINT_MAX,
		.bad_proofs = UINT_MAX, .setup_rate = UINT_MAX,
		.presignatures = 1000, .legacies = 1, .names = 3, .devices = 3
	};
	static const u_char seed[KEYRING_SEED_LEN];

	live_setup();
	keyring_init(&keyring, seed);
	open_store(&log_store);
	open_store(&saved);
	service_init(&log_service, &limits);
}

void
log_invite(struct larch_invitation *code)
{
	struct invitation inv = { .expires = now + 600 };

	*code = (struct larch_invitation){
		.logs = { 1, { { .url = "https://log.invalid" } } }
	};
	memcpy(code->logs.log[0].id, keyring.log_id, LARCH_HASH_LEN);
	arc4random_buf(code->token, sizeof(code->token));
	memcpy(log_token, code->token, sizeof(log_token));
	larch_token_hash(code->token, inv.token);
	OK(store_begin(&log_store, 1));
	OK(store_end(&log_store, store_invitation_add(&log_store, &inv, now)));
}

static void
copy(struct store *from, struct store *to)
{
	OK(db_begin(from->db, DB_SNAPSHOT));
	OK(store_begin(to, 1));
	OK(store_end(to, store_copy(from, to, 1)));
	OK(db_end(from->db, 0));
}

void
log_save(void)
{
	copy(&log_store, &saved);
}

void
log_restore(void)
{
	copy(&saved, &log_store);
	session_clear(&session);
	now = FUZZ_START;
}

enum larch_route
fuzz_route(struct sshbuf *in)
{
	char path[64] = "";
	size_t i;

	for (i = 0; i < sizeof(path) - 1; i++) {
		if ((path[i] = (char)fuzz_byte(in)) == '\0')
			break;
	}
	return larch_route_lookup(path);
}

void
fuzz_put_route(struct sshbuf *b, const char *path)
{
	OK(sshbuf_put(b, path, strlen(path) + 1));
}

enum larch_error
log_handle(struct sshbuf *request, struct sshbuf *reply)
{
	struct exchange x = { .request = request, .reply = reply };
	struct larch_reply parsed;

	if ((x.route = fuzz_route(request)) == LARCH_NROUTES)
		return LARCH_ERR_NOT_FOUND;
	x.now = now += 60 * fuzz_byte(request);
	x.session = session;
	fuzz_random_apart(1);
	service_handle(&log_service, &log_store, &x);
	if (x.route == LARCH_LIVE_ASK && x.error == LARCH_OK)
		live_answer_ask(x.signer);
	fuzz_random_apart(0);
	session = x.session;
	/* No request may damage the database, or get a malformed reply. */
	if (x.error == LARCH_ERR_STORAGE)
		fuzz_fail(__FILE__, __LINE__, x.detail);
	OK(larch_reply_get(fuzz_copy(reply), x.route, &parsed));
	REQUIRE(parsed.error == x.error);
	larch_reply_clear(&parsed);
	return x.error;
}
