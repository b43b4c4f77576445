/* SPDX-License-Identifier: ISC */
/* Prints audit entries as a table, JSON or CSV. */

#ifndef LARCH_CLI_LISTING_H
#define LARCH_CLI_LISTING_H

#include "larch/device/audit.h"
#include "util/jsonout.h"

enum listing_format {
	LISTING_TABLE,
	LISTING_JSON,
	LISTING_CSV
};

struct listing {
	enum listing_format format;
	int show_device;
	const struct larch_audit *audit;	/* for its logs */
	int started;
	int show_logs;
	uint32_t introduced;	/* logs whose numbers have been explained */
	struct known_host *hosts;
	size_t nhosts;
};

/* Prints the heading, once, and learns host names from known_hosts. */
void	listing_start(struct listing *);
void	listing_entry(struct listing *, const struct larch_entry *);
/* For LISTING_JSON: the entry's object, which the caller releases. */
json_t	*listing_json(struct listing *, const struct larch_entry *);
void	listing_end(struct listing *);

#endif /* LARCH_CLI_LISTING_H */
