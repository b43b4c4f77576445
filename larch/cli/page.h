/* SPDX-License-Identifier: ISC */
/*
 * Writes an audit as one HTML file that needs nothing else. The markup, style
 * and scripts are in page/, and the build embeds them.
 *
 * A thief or a log may have chosen any text in an audit. So no text ever goes
 * into the markup: it is all in one block of JSON, which the scripts show as
 * text. page/records.js describes that block.
 */

#ifndef LARCH_CLI_PAGE_H
#define LARCH_CLI_PAGE_H

#include "larch/cli/listing.h"

struct page;

/* What the audit concluded, once all of its records were added. */
struct page_verdict {
	int found;		/* there are alarms */
	int incomplete;
	const char *warnings;	/* the alarms, and all else that was said */
	const char *gaps;	/* what was not read */
};

/*
 * Starts a page, and borrows the path. Returns NULL with a notice if the file
 * could not be written, or if something else there would be lost.
 */
struct page *page_new(const char *path, struct larch_notice *);

/* The listing must be a LISTING_JSON. "finding" is larch_audit_next()'s. */
void	page_add(struct page *, struct listing *, const struct larch_entry *,
	    int finding);

/*
 * Replaces the file, whole and with mode 0600. Call it once. Returns 0, or -1
 * with a notice.
 */
int	page_write(struct page *, const struct larch_audit *,
	    const struct page_verdict *, struct larch_notice *);

/* NULL is allowed. */
void	page_free(struct page *);

#endif /* LARCH_CLI_PAGE_H */
