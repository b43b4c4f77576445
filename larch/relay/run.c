/* SPDX-License-Identifier: ISC */
/* Takes one log through the steps of a run. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "sshbuf.h"

#include "larch/relay/run.h"

static int
no_memory(struct run *run)
{
	return run_blame(&run->fault, RUN_NO_MEMORY, RUN_NOBODY);
}

int
run_begin(struct run *run, const struct run_description *d,
    const struct larch_key *identity, run_protocol *protocol, void *state)
{
	u_char id[LARCH_HASH_LEN];
	int self;

	memset(run, 0, sizeof(*run));
	larch_log_id(identity->public, id);
	if (!run_description_valid(d) || (self = run_party_find(d, id)) < 0)
		return -1;
	run->description = *d;
	run->self = self;
	run->protocol = protocol;
	run->state = state;
	run_hello_make(&run->hello, run->secret, d, identity);
	return 0;
}

static int
agree_keys(struct run *run, const struct run_hello *hellos)
{
	const struct run_description *d = &run->description;
	u_char shared[RUN_KEY_LEN], pair[LARCH_HASH_LEN + 2];
	uint32_t i;

	/* Its own nonce is all that shows this log that the run is new. */
	if (memcmp(&hellos[run->self], &run->hello, sizeof(run->hello)) != 0)
		return run_blame(&run->fault, RUN_BAD_HELLO, run->self);
	run_id(run->id, d, hellos);
	memcpy(pair, run->id, LARCH_HASH_LEN);
	RUN_FOREACH(i, RUN_FIRST(run_parties(d)) & ~RUN_BIT(run->self)) {
		if (!run_hello_valid(&hellos[i], d, i) ||
		    crypto_scalarmult(shared, run->secret, hellos[i].key) != 0)
			return run_blame(&run->fault, RUN_BAD_HELLO, i);
		pair[LARCH_HASH_LEN] = i < run->self ? i : run->self;
		pair[LARCH_HASH_LEN + 1] = i < run->self ? run->self : i;
		larch_derive(run->pair[i], RUN_KEY_LEN, "larch-v2 run pair",
		    shared, sizeof(shared), pair, sizeof(pair));
		explicit_bzero(shared, sizeof(shared));
	}
	explicit_bzero(run->secret, sizeof(run->secret));
	return 0;
}

void
run_pair_secret(u_char out[LARCH_SEED_LEN], const struct run *run,
    uint32_t party, const char *label)
{
	larch_derive(out, LARCH_SEED_LEN, label, run->pair[party], RUN_KEY_LEN,
	    NULL, 0);
}

static void
letter_key(u_char key[RUN_KEY_LEN], const struct run *run, uint32_t party)
{
	run_pair_secret(key, run, party, "larch-v2 run letters");
}

static int
open_letters(struct run *run, struct run_turn *t, const struct run_mail *m)
{
	const struct run_letter *l;
	u_char key[RUN_KEY_LEN];
	int r;

	if (run_mail_check_to(m, &run->description, t->round, run->self,
	    &run->fault) != 0)
		return -1;
	for (l = m->letters; l < m->letters + m->count; l++) {
		letter_key(key, run, l->from);
		r = run_letter_open(t->in[l->from], l, key, run->id);
		explicit_bzero(key, sizeof(key));
		if (r == LARCH_E_WRONG_KEY)
			return run_blame(&run->fault, RUN_BAD_SEAL, l->from);
		if (r != 0)
			return no_memory(run);
	}
	if (run->own != NULL && sshbuf_putb(t->in[run->self], run->own) != 0)
		return no_memory(run);
	return 0;
}

static int
seal_letters(struct run *run, struct run_turn *t, struct run_mail *m)
{
	const struct run_description *d = &run->description;
	struct run_letter *l;
	u_char key[RUN_KEY_LEN];
	uint32_t i;
	int r;

	sshbuf_free(run->own);
	run->own = t->out[run->self];
	t->out[run->self] = NULL;
	if (!(run_writers(d, t->round + 1) & RUN_BIT(run->self)))
		return 0;
	RUN_FOREACH(i, RUN_FIRST(d->nlogs) & ~RUN_BIT(run->self)) {
		l = &m->letters[m->count++];
		*l = (struct run_letter){ t->round + 1, run->self, i, NULL };
		letter_key(key, run, i);
		r = run_letter_seal(l, key, run->id, t->out[i]);
		explicit_bzero(key, sizeof(key));
		if (r != 0)
			return no_memory(run);
	}
	return 0;
}

static int
compare_transcripts(struct run *run, struct run_turn *t)
{
	u_char theirs[LARCH_HASH_LEN];
	uint32_t i;

	RUN_FOREACH(i, RUN_FIRST(run->description.nlogs)) {
		if (run_read(run, t, i, theirs, sizeof(theirs)) != 0)
			return -1;
		if (memcmp(theirs, run->transcript, sizeof(theirs)) != 0)
			return run_blame(&run->fault, RUN_OTHER_TRANSCRIPT, i);
	}
	return 0;
}

static int
take_turn(struct run *run, struct run_turn *t)
{
	uint32_t i, last = run_last_round(&run->description);

	if ((t->round == last ? compare_transcripts(run, t) :
	    run->protocol(run->state, run, t)) != 0)
		return -1;
	for (i = 0; i < RUN_MAX_PARTIES; i++) {
		if (sshbuf_len(t->in[i]) != 0)
			return run_blame(&run->fault, RUN_MALFORMED, i);
	}
	if (sshbuf_len(t->opened) != 0)
		return run_blame(&run->fault, RUN_BAD_OPENING, RUN_NOBODY);
	if (t->round + 1 == last)
		return run_write_all(run, t, run->transcript,
		    sizeof(run->transcript));
	return 0;
}

static int
turn_open(struct run *run, struct run_turn *t, const struct run_input *in)
{
	size_t i;

	t->round = in->round;
	for (i = 0; i < RUN_MAX_PARTIES; i++) {
		if ((t->in[i] = sshbuf_new()) == NULL ||
		    (t->out[i] = sshbuf_new()) == NULL)
			return no_memory(run);
	}
	if ((t->part = sshbuf_new()) == NULL ||
	    (t->opened = sshbuf_new()) == NULL ||
	    sshbuf_putb(t->opened, in->opened) != 0)
		return no_memory(run);
	return 0;
}

static void
turn_close(struct run_turn *t)
{
	size_t i;

	for (i = 0; i < RUN_MAX_PARTIES; i++) {
		sshbuf_free(t->in[i]);
		sshbuf_free(t->out[i]);
	}
	sshbuf_free(t->opened);
}

int
run_step(struct run *run, const struct run_input *in, struct run_output *out)
{
	const struct run_description *d = &run->description;
	struct run_turn t = { 0 };
	int failed;

	memset(out, 0, sizeof(*out));
	if (run->fault.kind != RUN_NO_FAULT)
		return -1;
	run->fault.round = in->round;
	if (run->done || in->round != run->round ||
	    in->nhellos != (in->round == 0 ? run_parties(d) : 0))
		return run_blame(&run->fault, RUN_OUT_OF_TURN, RUN_NOBODY);
	failed = turn_open(run, &t, in) != 0 ||
	    (in->round == 0 && agree_keys(run, in->hellos) != 0) ||
	    open_letters(run, &t, &in->mail) != 0 ||
	    take_turn(run, &t) != 0 || seal_letters(run, &t, &out->mail) != 0;
	out->part = t.part;
	turn_close(&t);
	if (failed) {
		run_output_clear(out);
		return -1;
	}
	run->done = run->round++ == run_last_round(d) || run->self >= d->nlogs;
	return 0;
}

void
run_clear(struct run *run)
{
	sshbuf_free(run->own);
	explicit_bzero(run, sizeof(*run));
}

void
run_output_clear(struct run_output *out)
{
	run_mail_clear(&out->mail);
	sshbuf_free(out->part);
	out->part = NULL;
}

int
run_read(struct run *run, struct run_turn *t, uint32_t from, void *p,
    size_t len)
{
	if (sshbuf_len(t->in[from]) != len ||
	    sshbuf_get(t->in[from], p, len) != 0)
		return run_blame(&run->fault, RUN_MALFORMED, from);
	return 0;
}

int
run_write(struct run *run, struct sshbuf *b, const void *p, size_t len)
{
	return sshbuf_put(b, p, len) == 0 ? 0 : no_memory(run);
}

int
run_write_all(struct run *run, struct run_turn *t, const void *p, size_t len)
{
	uint32_t i;

	RUN_FOREACH(i, RUN_FIRST(run->description.nlogs)) {
		if (run_write(run, t->out[i], p, len) != 0)
			return -1;
	}
	return 0;
}
