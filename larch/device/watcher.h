/* SPDX-License-Identifier: ISC */
/*
 * Follows an account with a watch code, and turns what it finds into events.
 *
 * Each event is delivered at least once: the place moves past a login only
 * after its delivery. A poll reads the documents, the devices and the new
 * records, so old records cost it nothing.
 *
 * A watcher holds every archive key, so close it whatever happens. It points
 * into itself, so do not copy it.
 */

#ifndef LARCH_DEVICE_WATCHER_H
#define LARCH_DEVICE_WATCHER_H

#include "larch/device/audit.h"
#include "larch/device/watch-place.h"

enum larch_event_kind {
	LARCH_EVENT_USE,
	LARCH_EVENT_ALARM,
	LARCH_EVENT_NOTICE	/* the logs have changed, or one is back */
};

/* It has a login or a text. The label and the text may hold any byte. */
struct larch_event {
	enum larch_event_kind kind;
	const struct larch_entry *login;	/* an alarm if it is suspect */
	const char *label;			/* of its device, or NULL */
	const char *text;
};

enum larch_watch_result {
	LARCH_WATCH_FAILED = -1,	/* an event was not delivered */
	LARCH_WATCH_READ,		/* every log was */
	LARCH_WATCH_UNREAD,		/* "gaps" says which was not */
	LARCH_WATCH_ENDED		/* by a rekey, and that was reported */
};

/* A log or a legacy that could not be read at the last poll. */
struct larch_silence {
	u_char source[LARCH_HASH_LEN];
	char url[LARCH_MAX_URL + 1];
	int64_t since;
	int current, reported;
};

struct larch_watcher {
	/* The caller sets these, and zeroes the rest. All are borrowed. */
	struct larch_place *place;	/* open, and with a code */
	struct larch_device *here;	/* this machine's; need not exist */
	int64_t silence_ms;		/* after which silence is an alarm */
	/* An owner's command reaches the logs one by one, so wait this long. */
	int64_t settle_ms;
	/* Returns 0 once the event is delivered, or -1. */
	int	(*deliver)(void *, const struct larch_event *);
	void *arg;

	struct larch_notice gaps;	/* of the last poll */

	struct larch_session session;
	struct larch_audit audit;
	struct larch_device nobody;	/* the audit's, never loaded */
	struct larch_notice why;	/* the session's and the audit's */
	int64_t polled;			/* when this poll began */
	int looked_here;		/* in this poll */
	int failed, unsaved;

	uint32_t nsilences;
	struct larch_silence silences[LARCH_MAX_CONTACTS];

	int64_t amiss_since;		/* 0 while the account is in order */
	struct larch_notice amiss;	/* what was last reported of that */
};

/* Sends nothing. Returns 0, or -1 with the place's notice. */
int	larch_watcher_open(struct larch_watcher *);

/* Asks the logs, delivers what is new, and saves the place. */
enum larch_watch_result larch_watcher_poll(struct larch_watcher *);

void	larch_watcher_close(struct larch_watcher *);

#endif /* LARCH_DEVICE_WATCHER_H */
