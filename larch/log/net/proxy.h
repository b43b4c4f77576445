/* SPDX-License-Identifier: ISC */
/*
 * The header by which a TCP balancer passes on its client's address: versions 1
 * and 2 of HAProxy's PROXY protocol. Pure.
 *
 * Nothing authenticates a header. Read one only from a peer that the operator
 * has named, and from such a peer require one, so that its clients cannot send
 * their own.
 */

#ifndef LARCH_LOG_NET_PROXY_H
#define LARCH_LOG_NET_PROXY_H

#include "larch/base/larch.h"

/* A longer header is refused. Those of version 1 have at most 107 bytes. */
#define PROXY_MAX_HEADER	2048

struct proxy_header {
	size_t len;
	int has_address;	/* a health check, for one, has none */
	u_char address[LARCH_ADDRESS_LEN];	/* IPv4 as ::ffff:a.b.c.d */
};

enum proxy_result {
	PROXY_DONE,
	PROXY_MORE,	/* all these bytes belong to an unfinished header */
	PROXY_BAD
};

/*
 * Reads the header at the start of a connection's first bytes, and ignores
 * what follows it. Given PROXY_MAX_HEADER bytes, it never asks for more.
 */
enum proxy_result proxy_parse(struct proxy_header *, const u_char *, size_t);

#endif /* LARCH_LOG_NET_PROXY_H */
