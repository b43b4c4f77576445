/* SPDX-License-Identifier: ISC */
/*
 * Lies in key generation, presigning and dealing. WHERE is the round of the
 * letters or of the part. These change a letter's text, under a valid seal. A
 * NUMBER confines that to the letter for one party, counted from 1.
 *
 *	alter		a bit of its first byte, or a byte if it was empty
 *	alter-end	a bit of its last byte
 *	lengthen	one more byte
 *	other-point	G in place of the point that ends it
 *
 * These change the sealed letters, or the part of an opening:
 *
 *	unseal		a letter does not open
 *	stale		it is that of an earlier run
 *	misdate		it claims to be of the round before
 *	impersonate	it claims to be from its receiver's neighbour
 *	omit, repeat	one is left out, or is there twice
 *	part-longer	one more byte
 *	part-scalar	its first number is another
 *	part-point	G in place of the point that ends it
 *	accuse		no answer, but a complaint about the party NUMBER
 *
 * These have no round:
 *
 *	hello		its signature is bad
 *	other-share	the log presigns or deals with another share of x
 *	result		it signs another transcript
 *	result-key	it signs another X
 *	acknowledgement	it acknowledges another dealing
 *	spoil		it acknowledges shares, and stores others
 */

#include "includes.h"

#include <pthread.h>
#include <string.h>

#include "log.h"
#include "sshbuf.h"

#include "larch/log/service/holding.h"
#include "larch/math/curve-many.h"
#include "larch/owner/seal.h"
#include "larch/threshold/presign.h"
#include "regress/misc/larchd-liar/lies.h"
#include "regress/misc/larchd-liar/loot.h"

WRAP(run_hello_make);
WRAP(run_letter_seal);
WRAP(run_step);
WRAP(run_result_sign);
WRAP(presign_new);
WRAP(holding_deal_begin);
WRAP(holding_deal_install);
WRAP(larch_acknowledgement_make);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sshbuf *last_letters[RUN_MAX_ROUND + 1][RUN_MAX_PARTIES];

static struct sshbuf *
copy_of(const struct sshbuf *b)
{
	struct sshbuf *copy = sshbuf_new();

	if (copy == NULL || sshbuf_putb(copy, b) != 0)
		fatal_f("out of memory");
	return copy;
}

static void
lengthen(struct sshbuf *b)
{
	if (sshbuf_put_u8(b, 0) != 0)
		fatal_f("out of memory");
}

static void
flip(struct sshbuf *b, size_t offset)
{
	if (offset < sshbuf_len(b))
		sshbuf_mutable_ptr(b)[offset] ^= 1;
	else
		lengthen(b);
}

static void
end_with_generator(struct sshbuf *b)
{
	if (sshbuf_len(b) >= LARCH_POINT_LEN &&
	    curve_mul_each(sshbuf_mutable_ptr(b) + sshbuf_len(b) -
	    LARCH_POINT_LEN, &scalar_one, 1) != 0)
		fatal_f("out of memory");
}

void
__wrap_run_hello_make(struct run_hello *hello, u_char secret[RUN_KEY_LEN],
    const struct run_description *d, const struct larch_key *identity)
{
	__real_run_hello_make(hello, secret, d, identity);
	hello->nonce[0] ^= lie("hello");
}

static int
lie_in_letter(const char *name, const struct run_letter *l)
{
	uint32_t party;

	return lie_in_round(name, l->round, &party) &&
	    (party == LIE_NO_NUMBER || party == l->to + 1);
}

static void
replay_or_keep(struct run_letter *l)
{
	struct sshbuf **last = &last_letters[l->round][l->to];

	pthread_mutex_lock(&lock);
	if (*last != NULL && lie_in_letter("stale", l)) {
		sshbuf_free(l->sealed);
		l->sealed = copy_of(*last);
	} else {
		sshbuf_free(*last);
		*last = copy_of(l->sealed);
	}
	pthread_mutex_unlock(&lock);
}

int
__wrap_run_letter_seal(struct run_letter *l, const u_char key[RUN_KEY_LEN],
    const u_char id[LARCH_HASH_LEN], const struct sshbuf *true_text)
{
	struct sshbuf *text = copy_of(true_text);
	int r;

	if (lie_in_letter("alter", l))
		flip(text, 0);
	if (lie_in_letter("alter-end", l))
		flip(text, sshbuf_len(text) - 1);
	if (lie_in_letter("lengthen", l))
		lengthen(text);
	if (lie_in_letter("other-point", l))
		end_with_generator(text);
	r = __real_run_letter_seal(l, key, id, text);
	sshbuf_free(text);
	if (r != 0)
		return r;
	replay_or_keep(l);
	if (lie_in_letter("unseal", l))
		flip(l->sealed, 0);
	return 0;
}

static void
change_mail(struct run_mail *m, uint32_t nlogs)
{
	struct run_letter *l = &m->letters[m->count - 1];
	uint32_t round = l->round;

	if (lie_in_round("misdate", round, NULL))
		l->round--;
	if (lie_in_round("impersonate", round, NULL))
		l->from = (l->to + nlogs - 1) % nlogs;
	if (lie_in_round("repeat", round, NULL)) {
		m->letters[m->count] = *l;
		m->letters[m->count++].sealed = copy_of(l->sealed);
	}
	if (lie_in_round("omit", round, NULL))
		m->count--;
}

static void
change_part(struct sshbuf *part, uint32_t round)
{
	if (lie_in_round("part-scalar", round, NULL))
		flip(part, LARCH_SCALAR_LEN - 1);
	if (lie_in_round("part-point", round, NULL))
		end_with_generator(part);
	if (lie_in_round("part-longer", round, NULL))
		lengthen(part);
}

static void
hoard(const struct run *run)
{
	const struct run_description *d = &run->description;
	struct loot loot = {
		.pads = { .quorum = d->quorum, .position = run->self }
	};
	u_char r0[LARCH_POINT_LEN];
	uint32_t i;

	memcpy(loot.place.epoch, d->epoch, sizeof(d->epoch));
	memcpy(loot.place.batch, run->id, sizeof(run->id));
	RUN_FOREACH(i, RUN_FIRST(d->nlogs) & ~RUN_BIT(run->self))
		run_pair_secret(loot.pads.key[i], run, i, "larch-v2 run pads");
	for (i = 0; i < d->count; i++) {
		loot.place.index = i;
		presign_get(run->state, i, r0, &loot.kappa, &loot.sigma);
		lie_append(".loot", &loot, sizeof(loot));
	}
}

int
__wrap_run_step(struct run *run, const struct run_input *in,
    struct run_output *out)
{
	uint32_t party;

	if (__real_run_step(run, in, out) != 0)
		return -1;
	if (lie_in_round("accuse", in->round, &party)) {
		run_output_clear(out);
		return run_blame(&run->fault, RUN_MALFORMED, party - 1);
	}
	if (out->mail.count != 0)
		change_mail(&out->mail, run->description.nlogs);
	change_part(out->part, in->round + 1);
	if (run->done && run->description.kind == RUN_PRESIGN)
		hoard(run);
	return 0;
}

void
__wrap_run_result_sign(struct run_result *result,
    const u_char id[LARCH_HASH_LEN], const struct larch_key *identity)
{
	result->transcript[0] ^= lie("result");
	if (lie("result-key") &&
	    curve_mul_each(result->point, &scalar_one, 1) != 0)
		fatal_f("out of memory");
	__real_run_result_sign(result, id, identity);
}

struct presign *
__wrap_presign_new(uint32_t count, const u_char true_share[LARCH_SCALAR_LEN],
    const u_char point[LARCH_POINT_LEN])
{
	u_char share[LARCH_SCALAR_LEN];

	memcpy(share, true_share, sizeof(share));
	share[sizeof(share) - 1] ^= lie("other-share");
	return __real_presign_new(count, share, point);
}

static void
change_shares(const struct holding_deal *deal, const char *name)
{
	uint32_t i;

	for (i = 0; i < deal->count; i++)
		deal->members[i].share[LARCH_SCALAR_LEN - 1] ^= lie(name);
}

int
__wrap_holding_deal_begin(struct call *c, const u_char list[LARCH_HASH_LEN],
    int dealer, struct holding_deal *deal)
{
	int r = __real_holding_deal_begin(c, list, dealer, deal);

	if (r == 0 && dealer)
		change_shares(deal, "other-share");
	return r;
}

int
__wrap_holding_deal_install(struct call *c, const struct holding_deal *deal,
    const u_char transcript[LARCH_HASH_LEN])
{
	change_shares(deal, "spoil");
	return __real_holding_deal_install(c, deal, transcript);
}

void
__wrap_larch_acknowledgement_make(struct larch_seal *seal,
    const u_char list[LARCH_HASH_LEN], const u_char *transcript,
    const struct larch_key *log)
{
	__real_larch_acknowledgement_make(seal, list,
	    lie("acknowledgement") ? list : transcript, log);
}
