/* SPDX-License-Identifier: ISC */
/*
 * The two things that a log signs with its identity key in a run: the hello,
 * which vouches for a key made for this run alone, and the result.
 */

#ifndef LARCH_RELAY_HELLO_H
#define LARCH_RELAY_HELLO_H

#include "larch/relay/description.h"

#define RUN_KEY_LEN	32

struct run_hello {
	u_char nonce[LARCH_HASH_LEN];
	u_char key[RUN_KEY_LEN];		/* X25519 */
	u_char identity[LARCH_PUBLIC_LEN];
	u_char signature[LARCH_SIGNATURE_LEN];
};

/* A log signs it after it has installed its part. */
struct run_result {
	u_char transcript[LARCH_HASH_LEN];
	u_char point[LARCH_POINT_LEN];	/* X after key generation, or zero */
	u_char signature[LARCH_SIGNATURE_LEN];
};

/* Draws a nonce and a key. The caller wipes the secret. */
void	run_hello_make(struct run_hello *, u_char secret[RUN_KEY_LEN],
	    const struct run_description *, const struct larch_key *identity);

/* Did this party sign it for this description? */
int	run_hello_valid(const struct run_hello *,
	    const struct run_description *, uint32_t party);

/* The run's id, from a hello for each party. */
void	run_id(u_char [LARCH_HASH_LEN], const struct run_description *,
	    const struct run_hello *);

void	run_result_sign(struct run_result *, const u_char id[LARCH_HASH_LEN],
	    const struct larch_key *identity);

/* Did the maker of this hello sign it, for the run with this id? */
int	run_result_valid(const struct run_result *,
	    const u_char id[LARCH_HASH_LEN], const struct run_hello *);

#endif /* LARCH_RELAY_HELLO_H */
