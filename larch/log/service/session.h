/* SPDX-License-Identifier: ISC */
/*
 * State that lives in the memory of one connection, such as a nonce that a
 * scheme has announced and must use only once. It is never stored, so no
 * backup or replica can bring it back.
 *
 * A session belongs to whichever thread serves its connection's request.
 */

#ifndef LARCH_LOG_SERVICE_SESSION_H
#define LARCH_LOG_SERVICE_SESSION_H

#include "larch/log/store/scheme.h"

/* All zero when empty. To move it, copy it and zero the original. */
struct session {
	struct session_entry *first;
	struct session_lease *lease;
};

/*
 * Takes over "state", which the scheme's hang_up() will free unless it is
 * taken again. It replaces what the scheme had kept in this session.
 */
void	session_put(struct session *, const struct log_scheme *,
	    const u_char signer[LARCH_ID_LEN], void *state);

/*
 * Removes the scheme's state and gives it to the caller. Returns NULL if there
 * is none, or if it was kept for another signer, in which case it is freed.
 */
void	*session_take(struct session *, const struct log_scheme *,
	    const u_char signer[LARCH_ID_LEN]);

/*
 * State that lasts for many requests, such as a run. A session has at most one
 * lease, and its connection stays open while idle until that ends. Make it the
 * first member of a larger structure.
 */
struct session_lease {
	uint64_t until;			/* by the exchanges' clock */
	void (*release)(struct session_lease *);
};

/* Releases the session's lease, if any, and takes over this one or NULL. */
void	session_set_lease(struct session *, struct session_lease *);

/* Releases a lease that has ended. Returns 1 if there still is one. */
int	session_check_lease(struct session *, uint64_t now);

void	session_clear(struct session *);

#endif /* LARCH_LOG_SERVICE_SESSION_H */
