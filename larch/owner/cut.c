/* SPDX-License-Identifier: ISC */
/* Encodes, finds and merges the owner's cuts. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "misc.h"
#include "ssherr.h"

#include "larch/owner/cut.h"

int
larch_cut_order(const void *x, const void *y)
{
	const struct larch_cut *a = x, *b = y;
	int r = memcmp(a->device, b->device, sizeof(a->device));

	return r != 0 ? r : memcmp(a->place, b->place, sizeof(a->place));
}

void
larch_codec_cuts(struct larch_codec *c, struct larch_cuts *cuts)
{
	struct larch_cut *cut;
	uint32_t i;

	cuts->cut = larch_codec_array(c, cuts->cut, &cuts->count,
	    LARCH_MAX_CUTS, sizeof(*cuts->cut));
	for (i = 0; c->error == 0 && i < cuts->count; i++) {
		cut = &cuts->cut[i];
		larch_codec_fixed(c, cut->device);
		larch_codec_fixed(c, cut->place);
		larch_codec_range(c, &cut->counter, 1, UINT32_MAX);
		larch_codec_chain(c, &cut->chain);
		larch_codec_u64(c, &cut->latest);
		larch_codec_u64(c, &cut->logins);
		larch_codec_require(c, cut->chain.count != 0 &&
		    (i == 0 || larch_cut_order(cut - 1, cut) < 0));
	}
}

static struct larch_cut *
find(const struct larch_cuts *cuts, const struct larch_cut *like)
{
	return cuts->count == 0 ? NULL : bsearch(like, cuts->cut, cuts->count,
	    sizeof(*cuts->cut), larch_cut_order);
}

/*
 * The counter comes first, as a restored log's chain may be shorter than it was
 * at the last cut. The rest makes the result the same in any order.
 */
static int
replaces(const struct larch_cut *a, const struct larch_cut *b)
{
	int r;

	if (a->counter != b->counter)
		return a->counter > b->counter;
	if (a->chain.count != b->chain.count)
		return a->chain.count > b->chain.count;
	if ((r = memcmp(a->chain.head, b->chain.head, LARCH_HASH_LEN)) != 0)
		return r > 0;
	return a->latest != b->latest ? a->latest > b->latest :
	    a->logins > b->logins;
}

int
larch_cuts_cover(const struct larch_cuts *all, const struct larch_cuts *some)
{
	const struct larch_cut *found;
	uint32_t i;

	for (i = 0; i < some->count; i++) {
		if ((found = find(all, &some->cut[i])) == NULL ||
		    replaces(&some->cut[i], found))
			return 0;
	}
	return 1;
}

int
larch_cuts_merge(struct larch_cuts *cuts, const struct larch_cuts *more)
{
	struct larch_cut *old;
	uint32_t i, count = cuts->count;

	if (more->count == 0)
		return 0;
	for (i = 0; i < more->count; i++)
		count += find(cuts, &more->cut[i]) == NULL;
	if (count > LARCH_MAX_CUTS)
		return SSH_ERR_NO_BUFFER_SPACE;
	if ((old = reallocarray(cuts->cut, count, sizeof(*old))) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	cuts->cut = old;
	for (count = cuts->count, i = 0; i < more->count; i++) {
		if ((old = find(cuts, &more->cut[i])) == NULL)
			cuts->cut[count++] = more->cut[i];
		else if (replaces(&more->cut[i], old))
			*old = more->cut[i];
	}
	cuts->count = count;
	qsort(cuts->cut, count, sizeof(*cuts->cut), larch_cut_order);
	return 0;
}

const struct larch_cut *
larch_epoch_cut(const struct larch_epoch *e, const u_char device[LARCH_ID_LEN],
    const u_char place[LARCH_HASH_LEN])
{
	struct larch_cut like;

	memcpy(like.device, device, sizeof(like.device));
	memcpy(like.place, place, sizeof(like.place));
	return e == NULL ? NULL : find(&e->cuts, &like);
}

struct larch_cut
larch_epoch_pruned(const struct larch_epoch *e,
    const u_char device[LARCH_ID_LEN])
{
	struct larch_cut most = { 0 };
	const struct larch_cut *cut;
	uint32_t i;

	for (i = 0; e != NULL && i < e->cuts.count; i++) {
		cut = &e->cuts.cut[i];
		if (memcmp(cut->device, device, sizeof(cut->device)) != 0)
			continue;
		most.latest = MAXIMUM(most.latest, MAXIMUM(cut->latest, 1));
		most.logins = MAXIMUM(most.logins, cut->logins);
	}
	return most;
}
