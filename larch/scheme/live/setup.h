/* SPDX-License-Identifier: ISC */
/*
 * Sets up live signing between one device and one log, in two messages. The
 * device asks, with commitment parameters. The log offers its share x
 * encrypted under a Paillier key that it makes for this device alone.
 *
 * The device keeps that ciphertext, so the log's live_key is as secret as x,
 * and must be erased with it. Neither side may use the other's message before
 * it has been checked.
 *
 * One of several logs has no x and offers zero. Only its keys are then used.
 *
 * Messages and keys are structures of bytes, which are sent and stored as they
 * are. A function whose name ends in "_fault" returns NULL if all is well, and
 * otherwise a phrase that names the fault.
 */

#ifndef LARCH_SCHEME_LIVE_SETUP_H
#define LARCH_SCHEME_LIVE_SETUP_H

#include "larch/scheme/live/proofs.h"

struct live_pair {
	u_char log[LARCH_HASH_LEN];
	u_char device[LARCH_ID_LEN];
};

struct live_ask {
	struct commit_public commit;	/* the device's */
	struct live_df df;
};

struct live_parameters {
	struct paillier_public paillier;
	u_char share[PAILLIER_LEN];	/* E */
	struct commit_public commit;	/* the log's */
};

struct live_offer {
	struct live_parameters parameters;
	struct live_mod mod;
	struct live_fac fac;
	struct live_df df;
	struct live_enc enc;
};

/* What the device keeps. None of it is secret. */
struct live_public {
	struct live_parameters parameters;
	u_char context[HASH_LEN];	/* covers both sides' parameters */
	struct commit_public device;	/* from the ask */
};

/* What the log keeps for one device. */
struct live_key {
	struct paillier_key paillier;
	u_char opening[2][LIVE_ENC_SECRET_BITS / 8];	/* of E: d and beta */
	u_char context[HASH_LEN];
	struct commit_public device;	/* from the ask */
};

/*
 * On the device. Returns 0, or -1 if OpenSSL fails. It takes about half a
 * second. The ask holds no secret, and is needed again to check the offer.
 */
int	live_ask_make(struct live_ask *, const struct live_pair *)
	    __attribute__((warn_unused_result));

/* The same, with parameters that have been made already. */
void	live_ask_from_key(struct live_ask *, const struct live_pair *,
	    const struct commit_key *);

/* At the log. It takes a twentieth of a second. */
const char *live_ask_fault(const struct live_ask *, const struct live_pair *);

/*
 * At the log, for an ask with no fault. "public" and key->paillier must hold a
 * new key from paillier_generate(), and the rest of the key is filled in.
 * "ours" is the log's one set of commitment parameters. Returns 0, or -1 if
 * the arithmetic failed, and then neither output may be used. It takes about
 * half a second.
 */
int	live_offer_make(struct live_offer *, struct live_key *key,
	    const struct paillier_public *public, const struct live_pair *,
	    const struct live_ask *, const struct commit_key *ours,
	    const struct scalar *x) __attribute__((warn_unused_result));

/* On the device. It fills in the first argument only if there is no fault. */
const char *live_offer_fault(struct live_public *, const struct live_offer *,
	    const struct live_pair *, const struct live_ask *);

/* The hash that every proof of the offer, and every signature, starts from. */
void	live_context(u_char [HASH_LEN], const struct live_pair *,
	    const struct commit_public *device, const struct live_parameters *);

#endif /* LARCH_SCHEME_LIVE_SETUP_H */
