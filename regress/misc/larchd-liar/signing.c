/* SPDX-License-Identifier: ISC */
/*
 * Lies in a login. None has a WHERE.
 *
 *	other-r0	another R0, with a sound proof
 *	other-e		an E of another number, with a sound proof
 *	e, proof	a bit of E, or of its proof
 *	answer, pad	a bit of the share, or of each pad for the others
 *	chain		the answer has another head of the chain
 *	long-chain	it claims a thousand more records
 *
 * These are about the device's health and its supply, in a pulse:
 *
 *	revoked, frozen, locked, elsewhere
 *	no-batches	it lists none
 *	used-batches	it lists each as used up
 *	more-batches	it invents batches for the second and third logs
 */

#include "includes.h"

#include <string.h>

#include "log.h"

#include "larch/math/curve-many.h"
#include "larch/scheme/quorum/log/ahead.h"
#include "larch/scheme/quorum/message.h"
#include "regress/misc/larchd-liar/lies.h"

WRAP(quorum_ahead_order);
WRAP(quorum_recipe_make);
WRAP(larch_reply_put);

/* A nonce that was made ahead would be honest. */
void
__wrap_quorum_ahead_order(struct quorum_ahead *ahead,
    const struct quorum_recipe *recipe)
{
}

void
__wrap_quorum_recipe_make(struct quorum_recipe *recipe,
    const struct live_key *key, const struct quorum_place *place,
    const struct quorum_presignature *true_one)
{
	struct quorum_presignature pre = *true_one;

	if (lie("other-r0") && curve_mul_each(pre.r0, &scalar_one, 1) != 0)
		fatal_f("out of memory");
	if (lie("other-e"))
		scalar_add(&pre.sigma, &pre.sigma, &scalar_one);
	__real_quorum_recipe_make(recipe, key, place, &pre);
}

static void
change_nonce(struct quorum_nonce *nonce)
{
	nonce->share[sizeof(nonce->share) - 1] ^= lie("e");
	nonce->z3[sizeof(nonce->z3) - 1] ^= lie("proof");
}

static void
change_answer(struct larch_quorum_answer *a)
{
	size_t i;

	a->share.p[LARCH_SCALAR_LEN - 1] ^= lie("answer");
	for (i = 0; i < LARCH_MAX_LOGS; i++)
		a->share.pad[i][LARCH_SCALAR_LEN - 1] ^= lie("pad");
	a->chain.head[0] ^= lie("chain");
	if (lie("long-chain"))
		a->chain.count += 1000;
}

static void
change_pulse(struct larch_quorum_pulse *p)
{
	struct quorum_batch_info *b;

	if (lie("revoked"))
		p->health.flags |= LARCH_DEVICE_REVOKED;
	if (lie("frozen"))
		p->health.flags |= LARCH_DEVICE_FROZEN;
	p->health.locked |= lie("locked");
	p->health.serves &= !lie("elsewhere");
	if (lie("no-batches"))
		p->nbatches = 0;
	for (b = p->batches; b < p->batches + p->nbatches; b++) {
		if (lie("used-batches"))
			b->next = b->count;
		if (lie("more-batches")) {
			b->id[0] ^= 1;
			b->quorum = 06;
		}
	}
}

int
__wrap_larch_reply_put(struct sshbuf *b, const struct larch_reply *true_reply)
{
	struct larch_reply reply = *true_reply;

	if (reply.error == LARCH_OK && reply.route == LARCH_QUORUM_NONCE)
		change_nonce(&larch_quorum_nonce_of(&reply)->nonce);
	if (reply.error == LARCH_OK && reply.route == LARCH_QUORUM_SIGN)
		change_answer(larch_quorum_answer_of(&reply));
	if (reply.error == LARCH_OK && reply.route == LARCH_QUORUM_PULSE)
		change_pulse(larch_quorum_pulse_of(&reply));
	return __real_larch_reply_put(b, &reply);
}
