/* SPDX-License-Identifier: ISC */
/* Makes and checks a log's signed answer on an account. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "sshbuf.h"

#include "crypto/hash.h"
#include "larch/owner/standing.h"

static void
code_signed(struct larch_codec *c, struct larch_standing *s)
{
	struct larch_epoch_standing *e;
	uint32_t i;

	larch_codec_range(c, &s->documents, 0, LARCH_MAX_DOCUMENTS);
	larch_codec_range(c, &s->locked, 0, 1);
	larch_codec_u64(c, &s->restored);
	larch_codec_fixed(c, s->restore);
	s->epochs = larch_codec_array(c, s->epochs, &s->nepochs,
	    LARCH_MAX_EPOCHS, sizeof(*s->epochs));
	for (i = 0; i < s->nepochs; i++) {
		e = &s->epochs[i];
		larch_codec_fixed(c, e->list);
		larch_codec_range(c, &e->state, 0, LARCH_EPOCH_ELSEWHERE);
		larch_codec_range(c, &e->locked, 0, 1);
		larch_codec_fixed(c, e->exit);
		larch_codec_fixed(c, e->seal);
	}
	s->stops = larch_codec_flat_array(c, s->stops, &s->nstops,
	    LARCH_MAX_DEVICES, LARCH_ID_LEN);
	larch_codec_fixed(c, s->gone);
}

void
larch_codec_standing(struct larch_codec *c, struct larch_standing *s)
{
	code_signed(c, s);
	larch_codec_fixed(c, s->seal);
}

static int
digest(u_char out[HASH_LEN], const struct larch_standing *s,
    const u_char asker[LARCH_ID_LEN], const u_char challenge[LARCH_HASH_LEN])
{
	struct larch_codec c = LARCH_CODEC_WRITE(sshbuf_new());
	struct larch_standing copy = *s;
	struct hash h;

	if (c.buf == NULL)
		return SSH_ERR_ALLOC_FAIL;
	code_signed(&c, &copy);
	hash_init(&h, "larch-v2 account");
	hash_string(&h, asker, LARCH_ID_LEN);
	hash_string(&h, challenge, LARCH_HASH_LEN);
	hash_string(&h, sshbuf_ptr(c.buf), sshbuf_len(c.buf));
	hash_final(&h, out);
	sshbuf_free(c.buf);
	return c.error;
}

static int
compare_hashes(const void *a, const void *b)
{
	return memcmp(a, b, LARCH_HASH_LEN);
}

int
larch_standing_answer(struct larch_gone *a, const struct larch_standing *s)
{
	uint32_t i;

	*a = (struct larch_gone){ .seal = s->gone };
	larch_log_id(s->gone.public, a->log);
	if ((a->lists = calloc(s->nepochs + 1, sizeof(*a->lists))) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	for (i = 0; i < s->nepochs; i++) {
		if (larch_state_is_gone(s->epochs[i].state))
			memcpy(a->lists[a->count++], s->epochs[i].list,
			    sizeof(*a->lists));
	}
	qsort(a->lists, a->count, sizeof(*a->lists), compare_hashes);
	return 0;
}

static int
gone_digest(u_char out[HASH_LEN], const struct larch_standing *s)
{
	struct larch_gone a;
	int r;

	if ((r = larch_standing_answer(&a, s)) == 0)
		larch_gone_digest(out, a.lists, a.count);
	free(a.lists);
	return r;
}

static void
describe(struct larch_epoch_standing *out, const struct larch_keeper *k,
    const struct larch_epoch *e, const struct larch_key *log)
{
	int locked = larch_epoch_is_locked(k, e);

	memcpy(out->list, e->list->id, sizeof(out->list));
	out->state = larch_epoch_state(k, e);
	out->locked = locked && !larch_state_is_gone(out->state);
	if (e->exit != NULL)
		memcpy(out->exit, e->exit->id, sizeof(out->exit));
	/* A restored log may have sealed a rival switch, and forgotten it. */
	if (locked)
		return;
	/* A way out that came after a drop may be an old code's. */
	if (e->successor != e->heir)
		return;
	if (out->state == LARCH_EPOCH_WAITING && e->in_place)
		larch_acknowledgement_make(&out->seal, out->list, NULL, log);
	else if (out->state == LARCH_EPOCH_ERASED && e->exit != NULL)
		larch_seal_make(&out->seal, LARCH_SEAL_RECEIPT, out->exit, log);
}

int
larch_standing_make(struct larch_standing *s, const struct larch_keeper *k,
    const u_char asker[LARCH_ID_LEN], const u_char challenge[LARCH_HASH_LEN],
    const struct larch_key *log)
{
	const struct larch_epoch *e = k->ledger->epochs;
	u_char id[HASH_LEN];
	int r;

	if ((s->epochs = calloc(e == NULL ? 1 : e->index + 1,
	    sizeof(*s->epochs))) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	s->documents = k->ledger->count;
	for (s->nepochs = 0; e != NULL; e = e->next)
		describe(&s->epochs[s->nepochs++], k, e, log);
	if ((r = gone_digest(id, s)) != 0)
		return r;
	larch_seal_make(&s->gone, LARCH_SEAL_GONE, id, log);
	if ((r = digest(id, s, asker, challenge)) == 0)
		larch_seal_make(&s->seal, LARCH_SEAL_STANDING, id, log);
	return r;
}

int
larch_standing_verify(const struct larch_standing *s,
    const u_char asker[LARCH_ID_LEN], const u_char challenge[LARCH_HASH_LEN],
    const u_char log[LARCH_HASH_LEN])
{
	u_char id[HASH_LEN];
	int r;

	if ((r = digest(id, s, asker, challenge)) != 0 ||
	    (r = larch_seal_verify(&s->seal, LARCH_SEAL_STANDING, id,
	    log)) != 0 || (r = gone_digest(id, s)) != 0)
		return r;
	return larch_seal_verify(&s->gone, LARCH_SEAL_GONE, id, log);
}

const struct larch_epoch_standing *
larch_standing_epoch(const struct larch_standing *s,
    const u_char list[LARCH_HASH_LEN])
{
	uint32_t i;

	for (i = 0; i < s->nepochs; i++) {
		if (memcmp(s->epochs[i].list, list, LARCH_HASH_LEN) == 0)
			return &s->epochs[i];
	}
	return NULL;
}

int
larch_standing_is_settled(const struct larch_standing *s,
    const u_char list[LARCH_HASH_LEN])
{
	const struct larch_epoch_standing *ours = larch_standing_epoch(s, list);
	uint32_t i;

	for (i = 0; i < s->nepochs; i++) {
		if (&s->epochs[i] != ours &&
		    !larch_state_is_gone(s->epochs[i].state))
			return 0;
	}
	return ours != NULL && ours->state == LARCH_EPOCH_SERVING;
}

int
larch_standing_stops(const struct larch_standing *s,
    const u_char device[LARCH_ID_LEN])
{
	uint32_t i;

	for (i = 0; i < s->nstops; i++) {
		if (memcmp(s->stops[i], device, LARCH_ID_LEN) == 0)
			return 1;
	}
	return 0;
}

int
larch_standing_is_gone(const struct larch_standing *s,
    const u_char list[LARCH_HASH_LEN])
{
	const struct larch_epoch_standing *said = larch_standing_epoch(s, list);

	return said != NULL && larch_state_is_gone(said->state);
}

int
larch_standing_revokes(const struct larch_standing *s,
    const struct larch_ledger *l, const u_char list[LARCH_HASH_LEN],
    const u_char device[LARCH_ID_LEN])
{
	const struct larch_epoch *e = larch_ledger_epoch(l, list);
	const struct larch_seat *seat;

	if (larch_standing_is_gone(s, list))
		return 1;
	return e != NULL && (seat = larch_epoch_seat(e, device)) != NULL &&
	    (seat->member.flags & LARCH_MEMBER_REVOKED) &&
	    larch_standing_stops(s, device);
}

/*
 * A client cannot see which shares a log has. So it allows each state that the
 * ledger leaves open, and a log may always have lost an epoch to a restore.
 */
static int
is_possible(enum larch_epoch_state state, const struct larch_ledger *l,
    const struct larch_epoch *e, const u_char log[LARCH_HASH_LEN])
{
	int switched = larch_epoch_is_switched(e);

	if ((larch_logs_find(e->logs, log) < 0) !=
	    (state == LARCH_EPOCH_ELSEWHERE))
		return 0;
	if (larch_state_is_gone(state))
		return 1;
	if (larch_change_erases(l, e, log) ||
	    switched != (state == LARCH_EPOCH_SERVING))
		return 0;
	if (state == LARCH_EPOCH_PENDING)
		return !e->in_place && !larch_epoch_is_ended(e->source);
	return switched || !e->in_place ||
	    (!e->overtaken && !larch_epoch_is_ended(e->source));
}

int
larch_standing_fits(const struct larch_standing *s,
    const struct larch_ledger *l, const u_char log[LARCH_HASH_LEN])
{
	struct larch_keeper only = { .ledger = l, .log = log };
	const struct larch_epoch_standing *said;
	const struct larch_epoch *e;
	int exact = larch_ledger_is_in_place(l);
	uint32_t n = 0;

	for (e = l->epochs; e != NULL; e = e->next, n++) {
		if ((said = larch_standing_epoch(s, e->list->id)) == NULL)
			return 0;
		if (exact ? said->state != larch_epoch_state(&only, e) :
		    !is_possible(said->state, l, e, log))
			return 0;
		if (e->exit == NULL ?
		    !sodium_is_zero(said->exit, sizeof(said->exit)) :
		    memcmp(said->exit, e->exit->id, sizeof(said->exit)) != 0)
			return 0;
	}
	return n == s->nepochs;
}

void
larch_standing_clear(struct larch_standing *s)
{
	free(s->epochs);
	free(s->stops);
	memset(s, 0, sizeof(*s));
}
