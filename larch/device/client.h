/* SPDX-License-Identifier: ISC */
/*
 * Requests to a log, on behalf of a device or an owner. One thread at a time
 * may use a client, and clients in several threads need a notice each.
 */

#ifndef LARCH_DEVICE_CLIENT_H
#define LARCH_DEVICE_CLIENT_H

#include "larch/owner/code.h"
#include "larch/device/cancel.h"
#include "larch/device/notice.h"
#include "larch/wire/head.h"
#include "larch/wire/message.h"

/* Set the first four fields and zero the rest. */
struct larch_client {
	const struct larch_log *log;
	const struct larch_key *key;
	struct larch_tls_keys *pins;	/* fetched if empty or out of date */
	struct larch_notice *notice;

	/* Fetch the pins anyway, once, in case a key has been retired. */
	int recheck_pins;
	/* The key is a watch code's, which changes the words for refusals. */
	int watching;
	/* If not 0, the larch_now_ms() by which all requests must end. */
	int64_t deadline;
	/* If set, raising it makes requests fail at once, as unreachable. */
	const struct larch_cancel *cancel;
	/* If set, runs before a request leaves, and may cancel it with -1. */
	int (*before_send)(void *);
	void *arg;

	/* A device's newest signed head, which each request shows. */
	struct larch_head head;

	/* Set if the last request failed because no reply came. */
	int unreachable;
	/* The latest refusal of any request. Only the caller resets it. */
	enum larch_error refusal;

	struct https *https;
	int old_log;		/* it lacked a route of version 2 */
	size_t pace;		/* bytes that the link moves in a few seconds */
};

/*
 * Sends the request, and the same bytes again while the log is busy or its
 * reply is lost. A refusal is a success here: see the reply's error.
 */
int	larch_exchange(struct larch_client *, const struct larch_request *,
	    struct larch_reply *);

/*
 * For a log of which only the address is known. Gives the id of whichever log
 * answers there, and sets the pins to its keys. Anyone on the path may have
 * answered, so trust the id only if a signed list has it. Requests are signed
 * for the id in the client's "log", which is usually where "id" points.
 */
int	larch_client_learn(struct larch_client *, u_char id[LARCH_HASH_LEN]);

/* Explains a refusal. Returns -1. */
int	larch_refused(struct larch_client *, const struct larch_reply *);

/* If the status shows that the log will not sign, explains it. Else 0. */
int	larch_refused_by_status(struct larch_client *,
	    const struct larch_device_info *);

/* larch_exchange(), with a refusal as a failure. The reply may be NULL. */
int	larch_call(struct larch_client *, const struct larch_request *,
	    struct larch_reply *);

/*
 * The same for a route of version 2 that an old log serves as "older". It then
 * changes the request's route, and the reply's route tells which one answered.
 */
int	larch_call_either(struct larch_client *, struct larch_request *,
	    enum larch_route older, struct larch_reply *);

/*
 * Says how many items of this size to send or ask for at once, from 1 to
 * "max", so that the request ends in time on a slow link.
 */
uint32_t larch_client_fit(const struct larch_client *, size_t size,
	    uint32_t max);

void	larch_client_close(struct larch_client *);

#endif /* LARCH_DEVICE_CLIENT_H */
