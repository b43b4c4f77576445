/* SPDX-License-Identifier: ISC */
/* What the trails of one source have in common. */

#include "includes.h"

#include "misc.h"

#include "larch/device/source.h"

/* The most records that all trails of a source hold in their pages. */
#define PAGE_BUDGET	(16 * LARCH_MAX_PAGE)

uint32_t
larch_source_page_size(const struct larch_source *s)
{
	return MAXIMUM(1, MINIMUM(LARCH_MAX_PAGE, PAGE_BUDGET / s->ntrails));
}

void
larch_source_was_alive(struct larch_source *s, uint64_t when)
{
	if (when > s->lost_from && when <= s->lost_until)
		s->lost_from = when;
}
