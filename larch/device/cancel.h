/* SPDX-License-Identifier: ISC */
/*
 * Lets one thread end the requests that others are waiting on. Any number of
 * clients may share one. It cannot be taken back, and must outlive them.
 */

#ifndef LARCH_DEVICE_CANCEL_H
#define LARCH_DEVICE_CANCEL_H

struct larch_cancel {
	int pipe[2];	/* the first becomes readable when it is raised */
};

/* Returns 0, or -1 with errno set. Close it in either case. */
int	larch_cancel_open(struct larch_cancel *);
void	larch_cancel_close(struct larch_cancel *);

void	larch_cancel_raise(struct larch_cancel *);

/*
 * Sleeps, unless it is raised first. Returns 1 if it has been raised, else 0.
 * NULL is never raised.
 */
int	larch_cancel_wait(const struct larch_cancel *, int ms);

#endif /* LARCH_DEVICE_CANCEL_H */
