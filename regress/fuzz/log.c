/* SPDX-License-Identifier: ISC */
/* Fuzzes the requests that larchd serves, and the proof in them. */

#include "includes.h"

#include <stddef.h>

#include "regress/fuzz/larch.h"

#include "larch/scheme/dealt/message.h"

__typeof__(larch_prove) __real_larch_prove;
__typeof__(larch_verify) __real_larch_verify;

static struct {
	struct larch_statement statement;
	u_char	context[LARCH_HASH_LEN];
	u_char	proof[LARCH_PROOF_LEN];
} honest, changed;

struct spent {
	u_char	device[LARCH_ID_LEN];
	uint32_t index;
	u_char	request[LARCH_HASH_LEN];
};

/* Two different requests that are answered with one index give away x. */
static void
note_spent(struct sshbuf *all, struct sshbuf *m)
{
	struct larch_request req;
	struct spent this, earlier;
	struct sshbuf *list = fuzz_copy(all);

	if (fuzz_route(m) != LARCH_SIGN)
		return;
	fuzz_byte(m);
	OK(larch_request_get(m, LARCH_SIGN, log_store.keyring->log_id, &req));
	memcpy(this.device, req.signer, sizeof(this.device));
	this.index = larch_sign_of(&req)->record.dealt.index;
	memcpy(this.request, req.digest, sizeof(this.request));
	larch_request_clear(&req);
	while (sshbuf_get(list, &earlier, sizeof(earlier)) == 0) {
		if (memcmp(&this, &earlier,
		    offsetof(struct spent, request)) == 0)
			OK(memcmp(&this, &earlier, sizeof(this)));
	}
	OK(sshbuf_put(all, &this, sizeof(this)));
}

/* So do two that are answered with one live nonce. */
static void
note_nonce(int *unused, struct sshbuf *m)
{
	enum larch_route route = fuzz_route(m);

	if (route == LARCH_LIVE_SIGN)
		REQUIRE(*unused);
	if (route == LARCH_LIVE_SIGN || route == LARCH_LIVE_NONCE)
		*unused = route == LARCH_LIVE_NONCE;
}

static int
run_requests(struct sshbuf *in)
{
	struct sshbuf *m, *spent = fuzz_buffer();
	int r = 0, unused = 0;

	log_restore();
	while ((m = fuzz_message(in)) != NULL) {
		if (log_handle(fuzz_copy(m), fuzz_buffer()) != LARCH_OK) {
			r = -1;
			continue;
		}
		note_nonce(&unused, fuzz_copy(m));
		note_spent(spent, m);
	}
	return r;
}

/* Appends the request, as signed by a key that the log does not know. */
static void
put_request(struct sshbuf *seed, const struct larch_request *req)
{
	const u_char secret[LARCH_SEED_LEN] = { 1 };
	struct sshbuf *m = fuzz_buffer(), *body = fuzz_buffer();
	struct larch_key key;

	larch_key_from_seed(&key, secret);
	OK(larch_request_put(body, req, log_store.keyring->log_id, &key));
	fuzz_put_route(m, larch_route_path(req->route));
	OK(sshbuf_put_u8(m, 0));
	OK(sshbuf_putb(m, body));
	fuzz_put_message(seed, m);
}

/* The device has one log, so it never sends these. */
static void
seed_strangers(void)
{
	struct larch_request req = { .route = LARCH_OWNER_ABSENCE };
	struct larch_token *t = larch_token_of(&req);
	struct sshbuf *seed = fuzz_buffer();

	put_request(seed, &req);
	req.route = LARCH_OWNER_INTRODUCE;
	memcpy(larch_introduction_of(&req)->token, log_token, LARCH_TOKEN_LEN);
	put_request(seed, &req);
	fuzz_seed(seed);

	req.route = LARCH_ENROLL_V2;
	*t = (struct larch_token){ .logs = { 3, { { 1 }, { 2 } } },
	    .statement = fuzz_bytes("an invite", 9) };
	memcpy(t->token, log_token, sizeof(t->token));
	memcpy(t->logs.id[2], log_store.keyring->log_id, LARCH_HASH_LEN);
	put_request(seed = fuzz_buffer(), &req);
	fuzz_seed(seed);
}

static void
seed_requests(void)
{
	u_char n;

	for (n = 0; n < device_ncommands; n++) {
		device_record(n);
		fuzz_seed(net_requests);
	}
	/* The device repeats a request whose reply is lost. */
	device_record(DEVICE_LOGIN);
	OK(sshbuf_putb(net_requests, fuzz_copy(net_requests)));
	fuzz_seed(net_requests);
	seed_strangers();
}

/*
 * A proof is too long to mutate well, so the input lists changes to an honest
 * one: bytes to cut off, then messages of an offset and bytes to add there.
 */
static int
run_proof(struct sshbuf *in)
{
	size_t len = LARCH_PROOF_LEN - fuzz_byte(in), at;
	u_char *bytes = (u_char *)&changed;
	struct sshbuf *m;
	uint16_t offset;
	int r;

	changed = honest;
	while ((m = fuzz_message(in)) != NULL &&
	    sshbuf_get_u16(m, &offset) == 0) {
		for (at = offset; sshbuf_len(m) != 0; at++)
			bytes[at % sizeof(changed)] ^= fuzz_byte(m);
	}
	r = __real_larch_verify(&changed.statement, changed.context,
	    sizeof(changed.context),
	    sshbuf_ptr(fuzz_bytes(changed.proof, len)), len);
	REQUIRE((r == 0) == (len == LARCH_PROOF_LEN &&
	    memcmp(&changed, &honest, sizeof(honest)) == 0));
	return r;
}

static void
seed_proof(void)
{
	static const size_t offsets[] = {
		0, sizeof(honest) / 2, sizeof(honest) - 40
	};
	struct sshbuf *b, *m;
	size_t i;

	for (i = 0; i < COUNT(offsets); i++) {
		OK(sshbuf_put_u16(m = fuzz_buffer(), offsets[i]));
		OK(sshbuf_put_u32(m, 0));
		OK(sshbuf_put_u8(b = fuzz_buffer(), 0));
		fuzz_put_message(b, m);
		fuzz_seed(b);
	}
}

void
fuzz_setup(void)
{
	u_char key[LARCH_ARCHIVE_KEY_LEN], commitment[LARCH_COMMITMENT_LEN];
	struct larch_witness witness;

	device_setup();
	OK(larch_archive_keygen(key, commitment));
	OK(larch_statement_make(&honest.statement, &witness, key, commitment,
	    honest.context, honest.context));
	OK(__real_larch_prove(&honest.statement, &witness, honest.context,
	    sizeof(honest.context), honest.proof));
}

const struct fuzz_mode fuzz_modes[] = {
	{ run_requests, seed_requests },
	{ run_http, seed_http },
	{ run_proof, seed_proof },
	{ run_proxy, seed_proxy },
	{ run_people, seed_people },
	{ NULL, NULL }
};
