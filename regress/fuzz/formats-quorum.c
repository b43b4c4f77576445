/* SPDX-License-Identifier: ISC */
/* Fuzzes the messages of signing with a quorum, and the check of a nonce. */

#include "includes.h"

#include "regress/fuzz/formats.h"

#include "larch/math/curve.h"
#include "larch/scheme/quorum/device/query.h"
#include "larch/scheme/quorum/message.h"

extern LARCH_REQUEST_FORMAT(quorum_id);
extern LARCH_REQUEST_FORMAT(quorum_want);
extern LARCH_REQUEST_FORMAT(quorum_sign);
extern LARCH_REPLY_FORMAT(quorum_pulse);
extern LARCH_REPLY_FORMAT(quorum_nonce);
extern LARCH_REPLY_FORMAT(quorum_answer);

static const struct format {
	const struct larch_request_format *request;
	const struct larch_reply_format *reply;
} formats[] = {
	{ .reply = &larch_reply_format_quorum_pulse },
	{ .reply = &larch_reply_format_quorum_nonce },
	{ .reply = &larch_reply_format_quorum_answer },
	{ .request = &larch_request_format_quorum_id },
	{ .request = &larch_request_format_quorum_want },
	{ .request = &larch_request_format_quorum_sign },
};

struct message {
	struct larch_request request;
	struct larch_reply reply;
};

static int
code(const struct format *f, struct larch_codec c, struct message *m)
{
	if (f->request != NULL)
		f->request->code(&c, &m->request);
	else
		f->reply->code(&c, &m->reply);
	return larch_codec_end(&c);
}

/* A choice of format, then a body, which has only one encoding. */
int
run_quorum_message(struct sshbuf *in)
{
	const struct format *f = &formats[fuzz_byte(in) % COUNT(formats)];
	const struct larch_codec reader = LARCH_CODEC_READ(fuzz_copy(in));
	const struct larch_codec writer = LARCH_CODEC_WRITE(fuzz_buffer());
	struct message m = { 0 };
	int r;

	if ((r = code(f, reader, &m)) == 0) {
		OK(code(f, writer, &m));
		REQUIRE(fuzz_equal(writer.buf, in));
	}
	if (f->reply != NULL && f->reply->release != NULL)
		f->reply->release(&m.reply);
	return r;
}

void
seed_quorum_message(void)
{
	struct quorum_batch_info batches[] = {
		{ .quorum = 3, .count = 64, .next = 5, .left = 60 },
		{ .quorum = 28, .count = QUORUM_MAX_BATCH, .left = 1 }
	};
	struct message m = { 0 };
	size_t i;

	*larch_quorum_pulse_of(&m.reply) = (struct larch_quorum_pulse){
		.health.serves = 1, .nbatches = 2, .batches = batches
	};
	for (i = 0; i < COUNT(formats); i++) {
		const struct larch_codec c = LARCH_CODEC_WRITE(fuzz_buffer());

		OK(sshbuf_put_u8(c.buf, i));
		OK(code(&formats[i], c, &m));
		fuzz_seed(c.buf);
		memset(&m, 0, sizeof(m));
	}
}

static const struct quorum_place place;
static struct live_public public;
static struct quorum_tables tables;
static struct quorum_bases bases;

static void
small_parameters(struct commit_public *commit)
{
	memset(commit->m, 0xff, MODULUS_LEN);
	commit->t[MODULUS_LEN - 1] = 4;
	commit->s[0][MODULUS_LEN - 1] = 16;
	commit->s[1][MODULUS_LEN - 1] = 64;
}

/* Nothing is decrypted here, so any odd moduli will do. */
static void
set_up_once(void)
{
	struct paillier_public *paillier = &public.parameters.paillier;

	if (paillier->n[0] != 0)
		return;
	memset(paillier->n, 0xff, MODULUS_LEN);
	paillier->n[MODULUS_LEN - 1] = 0xfd;
	paillier->root[MODULUS_LEN - 1] = 2;
	small_parameters(&public.parameters.commit);
	small_parameters(&public.device);
	quorum_tables_make(&tables, &public);
	quorum_bases_init(&bases, paillier->n, tables.theirs.rho,
	    &public.device, &tables.ours);
}

int
run_quorum_nonce(struct sshbuf *in)
{
	mp_limb_t powers[COMB_LIMBS(LIVE_CHALLENGE_BITS, COMB_SPACING,
	    PAILLIER_BITS)];
	struct quorum_nonce nonce;
	u_char context[HASH_LEN];
	struct big share;

	if (sshbuf_get(in, &nonce, sizeof(nonce)) != 0)
		return -1;
	set_up_once();
	BIG_LOAD(&share, nonce.share);
	comb_build(&bases.paillier, powers, &share, LIVE_CHALLENGE_BITS);
	quorum_context(context, public.context, &place, nonce.r0, nonce.share);
	return quorum_nonce_fault(&nonce, context, &bases, powers) == NULL ?
	    0 : -1;
}

void
seed_quorum_nonce(void)
{
	struct quorum_nonce nonce;
	u_char context[HASH_LEN];
	struct big opening[2];

	set_up_once();
	big_random(&opening[0], LIVE_ENC_SECRET_BITS);
	big_random(&opening[1], LIVE_ENC_SECRET_BITS);
	OK(curve_mul(nonce.r0, &scalar_one, NULL, NULL));
	quorum_share_encrypt(nonce.share, &bases, opening);
	quorum_context(context, public.context, &place, nonce.r0, nonce.share);
	quorum_nonce_prove(&nonce, context, &bases, opening);
	fuzz_seed(fuzz_bytes(&nonce, sizeof(nonce)));
}
