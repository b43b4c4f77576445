/* SPDX-License-Identifier: ISC */
/* Turns the outputs of one step of a run into the inputs of the next. */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"

#include "larch/math/curve-many.h"
#include "larch/threshold/courier.h"
#include "larch/threshold/presign.h"

uint32_t
courier_parties(const struct courier *c)
{
	const struct run_description *d = &c->description;

	if (c->round > run_last_round(d))
		return 0;
	return RUN_FIRST(c->round == 0 ? run_parties(d) : d->nlogs);
}

void
courier_input(const struct courier *c, uint32_t party, struct run_input *in)
{
	const struct run_mail *m;
	size_t i, j;

	*in = (struct run_input){ .round = c->round, .opened = c->opened };
	if (c->round == 0) {
		in->nhellos = run_parties(&c->description);
		memcpy(in->hellos, c->hellos, sizeof(in->hellos));
	}
	for (i = 0; i < RUN_MAX_PARTIES; i++) {
		m = &c->last[i].mail;
		for (j = 0; j < m->count; j++) {
			if (m->letters[j].to == party)
				in->mail.letters[in->mail.count++] =
				    m->letters[j];
		}
	}
}

static int
no_memory(struct courier *c)
{
	return run_blame(&c->fault, RUN_NO_MEMORY, RUN_NOBODY);
}

/* Only its receivers know how long a dealer's part should be. */
static int
part_fits(const struct courier *c, uint32_t party)
{
	const struct run_description *d = &c->description;
	size_t each = 0, len = sshbuf_len(c->last[party].part);

	if (d->kind == RUN_DEAL && c->round == 1 &&
	    (run_writers(d, 1) & RUN_BIT(party)))
		return 1;
	if (d->kind == RUN_PRESIGN && c->round == PRESIGN_OPEN_NONCES &&
	    party <= d->nlogs / 2)
		each = PRESIGN_WIRE_LEN;
	else if (d->kind == RUN_PRESIGN && (c->round == PRESIGN_OPEN_NONCES ||
	    c->round == PRESIGN_OPEN_PRODUCTS))
		each = LARCH_SCALAR_LEN;
	return len == d->count * each;
}

/* The logs have weighted their parts already. */
static int
open_scalars(struct courier *c)
{
	u_char bytes[LARCH_SCALAR_LEN];
	struct scalar sum, part;
	uint32_t i, party;

	for (i = 0; i < c->description.count; i++) {
		memset(&sum, 0, sizeof(sum));
		for (party = 0; party < c->description.nlogs; party++) {
			if (sshbuf_get(c->last[party].part, bytes,
			    sizeof(bytes)) != 0 ||
			    !scalar_is_reduced_var(bytes))
				return run_blame(&c->fault, RUN_MALFORMED,
				    party);
			scalar_load(&part, bytes);
			scalar_add(&sum, &sum, &part);
		}
		scalar_store(bytes, &sum);
		if (sshbuf_put(c->opened, bytes, sizeof(bytes)) != 0)
			return no_memory(c);
	}
	return 0;
}

static int
open_points(struct courier *c)
{
	size_t i, n = c->description.count;
	size_t nrows = c->description.nlogs / 2 + 1;
	const u_char *rows[CURVE_MAX_ROWS];
	u_char *out;
	int r;

	for (i = 0; i < nrows; i++)
		rows[i] = sshbuf_ptr(c->last[i].part);
	if (sshbuf_reserve(c->opened, n * LARCH_POINT_LEN, &out) != 0 ||
	    (r = curve_extrapolate_var(out, rows, nrows, n)) ==
	    SSH_ERR_ALLOC_FAIL)
		return no_memory(c);
	if (r == 0)
		return 0;
	for (i = 0; i < nrows; i++) {
		if (curve_check_all(rows[i], n) != 0)
			return run_blame(&c->fault, RUN_MALFORMED, i);
	}
	return run_blame(&c->fault, RUN_BAD_NONCE, RUN_NOBODY);
}

static int
open_parts(struct courier *c)
{
	const struct run_description *d = &c->description;
	uint32_t i;

	if (d->kind == RUN_PRESIGN && c->round == PRESIGN_OPEN_NONCES)
		return open_scalars(c) != 0 ? -1 : open_points(c);
	if (d->kind == RUN_PRESIGN && c->round == PRESIGN_OPEN_PRODUCTS)
		return open_scalars(c);
	if (d->kind != RUN_DEAL || c->round != 1)
		return 0;
	RUN_FOREACH(i, run_writers(d, 1)) {
		if (sshbuf_put_stringb(c->opened, c->last[i].part) != 0)
			return no_memory(c);
	}
	return 0;
}

int
courier_advance(struct courier *c, struct run_output out[RUN_MAX_PARTIES])
{
	uint32_t i, parties = courier_parties(c);

	courier_clear(c);
	RUN_FOREACH(i, parties) {
		c->last[i] = out[i];
		memset(&out[i], 0, sizeof(out[i]));
	}
	c->fault.round = ++c->round;
	RUN_FOREACH(i, parties) {
		if (run_mail_check_from(&c->last[i].mail, &c->description,
		    c->round, i, &c->fault) != 0)
			return -1;
		if (!part_fits(c, i))
			return run_blame(&c->fault, RUN_MALFORMED, i);
	}
	if ((c->opened = sshbuf_new()) == NULL)
		return no_memory(c);
	return open_parts(c);
}

void
courier_clear(struct courier *c)
{
	size_t i;

	for (i = 0; i < RUN_MAX_PARTIES; i++)
		run_output_clear(&c->last[i]);
	sshbuf_free(c->opened);
	c->opened = NULL;
}
