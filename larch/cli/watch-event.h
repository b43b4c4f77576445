/* SPDX-License-Identifier: ISC */
/* Spells out a watcher's event, for people and for programs. */

#ifndef LARCH_CLI_WATCH_EVENT_H
#define LARCH_CLI_WATCH_EVENT_H

#include "larch/cli/listing.h"
#include "larch/device/watcher.h"

/*
 * Each text is one printable line. A thief chose parts of the message, so never
 * give it to a shell, or to anything that reads markup.
 */
struct watch_event {
	int is_alarm;
	const char *kind;	/* "use", "alarm" or "notice" */
	uint64_t time;
	char *message;
	char *json;		/* all ASCII */
};

/* The listing's format must be LISTING_JSON. Lack of memory is fatal. */
void	watch_event_make(struct watch_event *, struct listing *,
	    const struct larch_event *);
void	watch_event_clear(struct watch_event *);

#endif /* LARCH_CLI_WATCH_EVENT_H */
