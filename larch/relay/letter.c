/* SPDX-License-Identifier: ISC */
/* Seals and opens letters, and checks their addresses. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "sshbuf.h"

#include "larch/relay/letter.h"

#define NONCE_LEN	crypto_aead_chacha20poly1305_ietf_NPUBBYTES

static void
make_nonce(u_char nonce[NONCE_LEN], const struct run_letter *l)
{
	POKE_U32(nonce, l->round);
	POKE_U32(nonce + 4, l->from);
	POKE_U32(nonce + 8, l->to);
}

int
run_letter_seal(struct run_letter *l, const u_char key[RUN_KEY_LEN],
    const u_char id[LARCH_HASH_LEN], const struct sshbuf *text)
{
	u_char nonce[NONCE_LEN], *out;

	if ((l->sealed = sshbuf_new()) == NULL || sshbuf_reserve(l->sealed,
	    sshbuf_len(text) + RUN_TAG_LEN, &out) != 0)
		return SSH_ERR_ALLOC_FAIL;
	make_nonce(nonce, l);
	crypto_aead_chacha20poly1305_ietf_encrypt(out, NULL, sshbuf_ptr(text),
	    sshbuf_len(text), id, LARCH_HASH_LEN, NULL, nonce, key);
	return 0;
}

int
run_letter_open(struct sshbuf *text, const struct run_letter *l,
    const u_char key[RUN_KEY_LEN], const u_char id[LARCH_HASH_LEN])
{
	size_t len = sshbuf_len(l->sealed);
	u_char nonce[NONCE_LEN], *out;

	if (len < RUN_TAG_LEN)
		return LARCH_E_WRONG_KEY;
	if (sshbuf_reserve(text, len - RUN_TAG_LEN, &out) != 0)
		return SSH_ERR_ALLOC_FAIL;
	make_nonce(nonce, l);
	return crypto_aead_chacha20poly1305_ietf_decrypt(out, NULL, NULL,
	    sshbuf_ptr(l->sealed), len, id, LARCH_HASH_LEN, nonce, key) == 0 ?
	    0 : LARCH_E_WRONG_KEY;
}

/* Each pair of a sender and a receiver from the masks is due one letter. */
static int
check_mail(const struct run_mail *m, uint32_t round, uint32_t senders,
    uint32_t receivers, struct run_fault *f)
{
	uint32_t i, seen[RUN_MAX_PARTIES] = { 0 };
	const struct run_letter *l;

	for (l = m->letters; l < m->letters + m->count; l++) {
		if (l->from >= RUN_MAX_PARTIES || l->to >= RUN_MAX_PARTIES)
			return run_blame(f, RUN_OUT_OF_TURN, RUN_NOBODY);
		if (l->round != round)
			return run_blame(f, RUN_OTHER_ROUND, l->from);
		if (l->from == l->to || !(senders & RUN_BIT(l->from)) ||
		    !(receivers & RUN_BIT(l->to)))
			return run_blame(f, RUN_MISADDRESSED, l->from);
		if (seen[l->from] & RUN_BIT(l->to))
			return run_blame(f, RUN_REPEATED, l->from);
		seen[l->from] |= RUN_BIT(l->to);
	}
	RUN_FOREACH(i, senders) {
		if (seen[i] != (receivers & ~RUN_BIT(i)))
			return run_blame(f, RUN_MISSING, i);
	}
	return 0;
}

int
run_mail_check_to(const struct run_mail *m, const struct run_description *d,
    uint32_t round, uint32_t party, struct run_fault *f)
{
	return check_mail(m, round, run_writers(d, round),
	    RUN_FIRST(d->nlogs) & RUN_BIT(party), f);
}

int
run_mail_check_from(const struct run_mail *m, const struct run_description *d,
    uint32_t round, uint32_t party, struct run_fault *f)
{
	if (check_mail(m, round, run_writers(d, round) & RUN_BIT(party),
	    RUN_FIRST(d->nlogs), f) == 0)
		return 0;
	/* The party is to blame even for a letter in another's name. */
	return run_blame(f, f->party == party ? f->kind : RUN_MISADDRESSED,
	    party);
}

void
run_mail_clear(struct run_mail *m)
{
	size_t i;

	for (i = 0; i < RUN_MAX_PARTIES; i++)
		sshbuf_free(m->letters[i].sealed);
	memset(m, 0, sizeof(*m));
}
