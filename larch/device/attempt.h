/* SPDX-License-Identifier: ISC */
/*
 * What an unfinished enrolment leaves for the next try.
 *
 * A log keeps an invitation for the first device key that uses it. So a try
 * that shares any invitation with the one before must use the same key, even if
 * another invitation has been replaced. Any other try gets a key of its own, so
 * that two logs cannot link them.
 *
 * The caller holds the folder's lock. Functions return 0, or -1 with a notice.
 */

#ifndef LARCH_DEVICE_ATTEMPT_H
#define LARCH_DEVICE_ATTEMPT_H

#include "larch/device/device.h"

#define LARCH_ATTEMPT_FILE	"larch.attempt"

struct larch_tokens {
	uint32_t count;
	u_char token[LARCH_MAX_LOGS][LARCH_TOKEN_LEN];
};

/* All zero if there was none. The caller wipes it. */
struct larch_attempt {
	struct larch_tokens tokens;
	u_char salt[LARCH_TOKEN_LEN];	/* of the device's key */
	/* Any code has been shown, so some log may have confirmed. */
	uint32_t binding;
};

int	larch_attempt_load(struct larch_attempt *, struct larch_device *);

/* Counts the tokens that the attempt has too. */
uint32_t larch_attempt_shares(const struct larch_attempt *,
	    const struct larch_tokens *);

/* Makes it an attempt with these tokens, saves it, and gives its key's seed. */
int	larch_attempt_begin(struct larch_attempt *, struct larch_device *,
	    const struct larch_tokens *, u_char seed[LARCH_SEED_LEN]);

/* Call it after showing the code, and before any log confirms. */
int	larch_attempt_bind(struct larch_attempt *, struct larch_device *);

/* Once the device is enrolled. */
void	larch_attempt_forget(struct larch_device *);

#endif /* LARCH_DEVICE_ATTEMPT_H */
