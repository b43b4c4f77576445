/* SPDX-License-Identifier: ISC */
/* One HTTPS POST to a log whose TLS key is pinned. */

#ifndef LARCH_DEVICE_HTTPS_H
#define LARCH_DEVICE_HTTPS_H

#include "larch/device/cancel.h"
#include "larch/wire/head.h"
#include "larch/wire/message.h"

enum https_result {
	HTTPS_OK,		/* whatever the status */
	HTTPS_UNSENT,		/* nothing of the request has left */
	HTTPS_OTHER_KEY,	/* the same, because no pin matched */
	HTTPS_LOST,		/* the request may have arrived */
	HTTPS_CANCELLED		/* by before_send */
};

/* The proxy that the environment names. */
struct https_proxy {
	const char *variable;
	char address[LARCH_MAX_URL + 1];	/* without any password */
};

struct https_post {
	const char *path;
	const struct sshbuf *request;
	struct sshbuf *reply;
	/* NULL accepts any key, on a connection that is not used again. */
	const struct larch_tls_keys *pins;
	long timeout_ms;
	/* If not NULL, raising it ends the post as a failure would. */
	const struct larch_cancel *cancel;
	/* If not NULL, it is shown. A newer one in the reply replaces it. */
	struct larch_head *head;
	/* If set, runs once the peer is known, and may cancel with -1. */
	int (*before_send)(void *);
	void *arg;

	long status;		/* results */
	const char *failure;
	int timed_out;
	/* Not NULL if the post failed before it got past a proxy. */
	const struct https_proxy *proxy;
	long proxy_status;	/* its answer to CONNECT, or 0 */
};

struct https;

/* Optional: does now the set-up that the first post would wait for. */
void	https_warm_up(void);

/* Keeps its connection open between posts. NULL if libcurl fails. */
struct https *https_new(const char *url);
void	https_free(struct https *);

enum https_result https_post(struct https *, struct https_post *);

#endif /* LARCH_DEVICE_HTTPS_H */
