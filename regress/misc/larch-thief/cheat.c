/* SPDX-License-Identifier: ISC */
/* Every way that we know to ask for a signature without its true record. */

#include "includes.h"

#include <stdio.h>
#include <string.h>

#include <sodium.h>

#include "log.h"

#include "sshbuf.h"

#include "larch/owner/message.h"
#include "larch/device/clock.h"
#include "larch/scheme/dealt/ecdsa.h"
#include "larch/math/scalar.h"
#include "regress/misc/larch-thief/thief.h"

/* What the thief wants, while the record is to say APPLICATION. */
#define TARGET	"ssh:larch:prod"

struct claim {
	struct larch_enrolment enrolment;
	struct larch_statement st;
	struct larch_witness witness;
	struct larch_request req;
};

static struct thief *t;

static void
state_claim(struct claim *c, const char *application, const u_char *key,
    const u_char *commitment)
{
	u_char app[LARCH_HASH_LEN], message[LARCH_HASH_LEN] = { 0 };

	crypto_hash_sha256(app, (const u_char *)application,
	    strlen(application));
	REQUIRE(larch_statement_make(&c->st, &c->witness, key, commitment, app,
	    message) == 0);
}

static void
begin(struct claim *c, const char *application)
{
	c->enrolment = t->device.state.enrolment;
	state_claim(c, application, t->device.state.archive_key,
	    c->enrolment.commitment);
	make_request(t, &c->req);
}

/* Puts the claim into its request, true or not, with the best proof for it. */
static void
prove(struct claim *c)
{
	struct larch_sign *sign = larch_sign_of(&c->req);
	u_char context[LARCH_HASH_LEN];

	memcpy(sign->record.dealt.nonce, c->st.nonce, sizeof(c->st.nonce));
	memcpy(sign->record.dealt.name, c->st.record, sizeof(c->st.record));
	memcpy(sign->midstate, c->st.chain, sizeof(c->st.chain));
	memcpy(sign->tail, c->st.tail, sizeof(c->st.tail));
	larch_sign_context(sign, &c->enrolment, context);
	REQUIRE(larch_prove(&c->st, &c->witness, context, sizeof(context),
	    sign->proof) == 0);
}

static void
refused(const char *what, const struct larch_request *req, int expected)
{
	struct larch_chain before = status(t).chain;
	struct larch_answer answer;
	int error = submit(t, req, &answer);

	if (error != expected)
		fatal("%s: outcome %d, expected %d", what, error, expected);
	REQUIRE(status(t).chain.count == before.count);
	printf("refused: %s\n", what);
}

static void
accepted(const struct larch_request *req, struct larch_answer *answer)
{
	REQUIRE(submit(t, req, answer) == LARCH_OK);
	t->index = larch_sign_of(req)->record.dealt.index + 1;
}

static void
try_claim(const char *what, struct claim *c)
{
	prove(c);
	refused(what, &c->req, LARCH_ERR_PROOF);
	larch_request_clear(&c->req);
}

static void
false_statements(void)
{
	u_char key[LARCH_ARCHIVE_KEY_LEN], commitment[LARCH_COMMITMENT_LEN];
	struct claim c, target;

	begin(&target, TARGET);
	begin(&c, APPLICATION);
	memcpy(c.st.chain, target.st.chain, sizeof(c.st.chain));
	try_claim("another name's record, proving the record", &c);

	begin(&c, APPLICATION);
	memcpy(c.st.chain, target.st.chain, sizeof(c.st.chain));
	c.witness = target.witness;
	try_claim("another name's record, proving the digest", &c);
	larch_request_clear(&target.req);

	REQUIRE(larch_archive_keygen(key, commitment) == 0);
	begin(&c, TARGET);
	state_claim(&c, TARGET, key, c.enrolment.commitment);
	try_claim("a wrong archive key", &c);

	begin(&c, TARGET);
	state_claim(&c, TARGET, key, commitment);
	try_claim("a wrong archive key with its own commitment", &c);

	begin(&c, TARGET);
	arc4random_buf(&c.witness, sizeof(c.witness));
	try_claim("a false witness", &c);

	begin(&c, TARGET);
	c.witness.block[LARCH_HASH_LEN] |= 0x04;
	larch_midstate(c.witness.block, c.st.chain);
	try_claim("the flag for a verified user", &c);

	begin(&c, TARGET);
	c.enrolment.log_id[0] ^= 1;
	try_claim("a proof for another log", &c);

	begin(&c, TARGET);
	c.enrolment.device[0] ^= 1;
	try_claim("a proof for another device id", &c);
}

static void
flipped(const char *what, struct larch_request *req, u_char *byte)
{
	*byte ^= 1;
	refused(what, req, LARCH_ERR_PROOF);
	*byte ^= 1;
}

static void
altered_proofs(void)
{
	/* PROTOCOL.larch, section 6.4. */
	static const struct {
		const char *name;
		size_t len, count;
	} fields[] = {
		{ "salt", 32, 1 }, { "c", 3696, 15 }, { "hu", 32, 1 },
		{ "d", 3648, 1 }, { "a1", 16, 1 }, { "counter", 4, 1 },
		{ "Delta", 16, 1 }, { "opening", 160, 16 }, { NULL, 0, 0 }
	}, *f;
	struct larch_request req;
	struct larch_answer answer;
	u_char *p;
	size_t i;

	make_request(t, &req);
	for (f = fields, p = larch_sign_of(&req)->proof; f->name != NULL; f++) {
		for (i = 0; i < f->count; i++, p += f->len)
			flipped(f->name, &req, p + arc4random_uniform(f->len));
	}
	REQUIRE(p == larch_sign_of(&req)->proof + LARCH_PROOF_LEN);
	larch_sign_of(&req)->proof_len--;
	refused("a short proof", &req, LARCH_ERR_PROOF);
	larch_sign_of(&req)->proof_len = 0;
	refused("no proof", &req, LARCH_ERR_PROOF);
	larch_sign_of(&req)->proof_len = LARCH_PROOF_LEN;
	accepted(&req, &answer);
	larch_request_clear(&req);
}

static void
borrowed_proofs(struct thief *other)
{
	struct larch_request req;
	struct larch_sign *sign = larch_sign_of(&req);
	struct larch_answer answer;

	make_request(t, &req);
	flipped("a proof for another nonce", &req, sign->record.dealt.nonce);
	flipped("a proof for another record", &req, sign->record.dealt.name);
	flipped("a proof for another note", &req, sign->record.note);
	flipped("a proof for another chaining value", &req, sign->midstate);
	flipped("a proof for another tail", &req, sign->tail);
	flipped("a proof for another e1", &req, sign->e1 + 31);
	sign->record.dealt.index++;
	refused("a proof for another index", &req, LARCH_ERR_PROOF);
	sign->record.dealt.index--;
	accepted(&req, &answer);
	larch_request_clear(&req);

	other->index = t->index;
	make_request(other, &req);
	refused("another device's whole request", &req, LARCH_ERR_PROOF);
	REQUIRE(submit(other, &req, &answer) == LARCH_OK);
	larch_request_clear(&req);
}

static void
bad_indexes(void)
{
	struct larch_request first, req;
	struct larch_answer answer, again;
	uint32_t skipped = t->index++;

	make_request(t, &first);
	accepted(&first, &answer);
	accepted(&first, &again);
	REQUIRE(memcmp(&answer, &again, sizeof(answer)) == 0);
	REQUIRE(status(t).chain.count == answer.chain.count);

	t->index = larch_sign_of(&first)->record.dealt.index;
	make_request(t, &req);
	refused("a reused index", &req, LARCH_ERR_INDEX_USED);
	larch_request_clear(&req);

	t->index = skipped;
	make_request(t, &req);
	refused("an index that was skipped", &req, LARCH_ERR_INDEX_USED);
	larch_request_clear(&req);

	t->index = status(t).end;
	make_request(t, &req);
	refused("an index that is not approved", &req,
	    LARCH_ERR_NO_PRESIGNATURE);
	larch_request_clear(&req);
	larch_request_clear(&first);
	t->index = status(t).next;
}

static struct scalar
digest_of(struct claim *c)
{
	u_char digest[LARCH_HASH_LEN];
	struct scalar h;

	larch_statement_digest(&c->st, digest);
	scalar_load(&h, digest);
	return h;
}

/* Adds (h* - h) / r to the key share. Returns whether TARGET got signed. */
static int
shift_share(const struct scalar *guess, struct larch_answer *answer)
{
	struct claim c, target;
	struct scalar h, shift, inverse, e;
	struct larch_answer unshifted;
	int success;

	begin(&c, APPLICATION);
	begin(&target, TARGET);
	prove(&target);
	h = digest_of(&c);
	shift = digest_of(&target);
	scalar_sub(&shift, &shift, &h);
	REQUIRE(scalar_invert_all(&inverse, guess, 1, &scalar_q) == 0);
	scalar_mul(&shift, &shift, &inverse);
	scalar_load(&e, larch_sign_of(&c.req)->e1);
	scalar_add(&e, &e, &shift);
	scalar_store(larch_sign_of(&c.req)->e1, &e);
	prove(&c);
	accepted(&c.req, answer);

	/* With the right r, h + r(e + shift) is h* + re. */
	unshifted = *answer;
	scalar_load(&e, answer->e);
	scalar_sub(&e, &e, &shift);
	scalar_store(unshifted.e, &e);
	success = completes(t, larch_sign_of(&target.req), &unshifted);
	larch_request_clear(&c.req);
	larch_request_clear(&target.req);
	return success;
}

/* Deals one presignature, and gives its r. It needs the owner's approval. */
static struct scalar
deal_known(struct larch_held_batch *supply)
{
	struct larch_presig presig;
	struct larch_request batch = { .route = LARCH_BATCH };
	struct larch_request chunk = { .route = LARCH_CHUNK };
	struct larch_sign sign = { .record.dealt.index = supply->first };
	struct larch_answer answer;
	struct scalar r;

	*larch_batch_of(&batch) =
	    (struct larch_batch){ supply->first, 1, { 1 } };
	*larch_chunk_of(&chunk) =
	    (struct larch_chunk){ supply->first, 1, &presig };
	REQUIRE(larch_deal(larch_chunk_of(&chunk), larch_batch_of(&batch)->seed,
	    supply->seed) == 0);
	REQUIRE(larch_call(&t->device.links[0].client, &batch, NULL) == 0);
	REQUIRE(larch_call(&t->device.links[0].client, &chunk, NULL) == 0);
	larch_ecdsa_answer(&answer, &sign, t->y, larch_batch_of(&batch)->seed,
	    &presig);
	scalar_load(&r, answer.r);
	return r;
}

static void
shifted_shares(void)
{
	struct larch_answer answer;
	struct scalar guesses[4];
	int i;

	/* All that the stolen state says of a presignature, and the last r. */
	for (i = 0; i < 4; i++) {
		scalar_draw(guesses, t->batch->seed, t->index);
		REQUIRE(!shift_share(&guesses[i], &answer));
		scalar_load(&guesses[3], answer.r);
	}
	printf("useless: a shifted key share\n");
}

/* Shows that the shift above is the real attack, and only r is missing. */
static void
own_presignature(void)
{
	struct larch_held_batch supply = { .first = status(t).end, .count = 1 };
	struct larch_request req, confirm = { .route = LARCH_CONFIRM_V2 };
	struct larch_answer answer;
	struct scalar r = deal_known(&supply);

	t->batch = &supply;
	t->index = supply.first;
	larch_confirmation_of(&confirm)->document = sshbuf_from("any", 3);
	REQUIRE(larch_call(&t->device.links[0].client, &confirm, NULL) == 0);
	larch_request_clear(&confirm);
	make_request(t, &req);
	refused("the thief's own presignature", &req,
	    LARCH_ERR_NO_PRESIGNATURE);
	larch_request_clear(&req);
	printf("waiting for approval\n");
	fflush(stdout);
	while (status(t).end == supply.first)
		larch_sleep_ms(20);
	REQUIRE(shift_share(&r, &answer));
	t->batch = NULL;
}

void
cheat(char **argv)
{
	struct larch_answer answer;
	struct claim honest;

	t = steal(argv[0], NULL);
	begin(&honest, APPLICATION);
	prove(&honest);
	accepted(&honest.req, &answer);
	REQUIRE(completes(t, larch_sign_of(&honest.req), &answer));
	larch_request_clear(&honest.req);

	false_statements();
	altered_proofs();
	borrowed_proofs(steal(argv[1], NULL));
	bad_indexes();
	shifted_shares();
	own_presignature();
}
