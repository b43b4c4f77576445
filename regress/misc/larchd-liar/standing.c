/* SPDX-License-Identifier: ISC */
/*
 * Lies about an account, in a standing that the log then signs. None has a
 * WHERE.
 *
 *	old-standing	it answers another challenge
 *	no-stops	it names no device as stopped
 *	no-shares	it has never held a share in any epoch
 *	receipt		its receipts are for another switch
 *	gone		its seal is on other epochs than those that are gone
 *	keep-shares	a revocation erases nothing, and the standing shows it
 */

#include "includes.h"

#include <string.h>

#include "larch/log/store/store-holding.h"
#include "larch/owner/standing.h"
#include "regress/misc/larchd-liar/lies.h"

WRAP(larch_standing_make);
WRAP(larch_seal_make);
WRAP(store_share_erase);

int
__wrap_larch_standing_make(struct larch_standing *s,
    const struct larch_keeper *true_keeper, const u_char asker[LARCH_ID_LEN],
    const u_char true_challenge[LARCH_HASH_LEN], const struct larch_key *log)
{
	struct larch_keeper keeper = *true_keeper;
	u_char challenge[LARCH_HASH_LEN];

	memcpy(challenge, true_challenge, sizeof(challenge));
	challenge[0] ^= lie("old-standing");
	if (s->nstops != 0 && lie("no-stops"))
		s->nstops = 0;
	if (lie("no-shares")) {
		keeper.nholdings = 0;
		keeper.introduced = 1;
	}
	return __real_larch_standing_make(s, &keeper, asker, challenge, log);
}

void
__wrap_larch_seal_make(struct larch_seal *seal, enum larch_seal_use use,
    const u_char true_id[LARCH_HASH_LEN], const struct larch_key *log)
{
	u_char id[LARCH_HASH_LEN];

	memcpy(id, true_id, sizeof(id));
	id[0] ^= (use == LARCH_SEAL_RECEIPT && lie("receipt")) ||
	    (use == LARCH_SEAL_GONE && lie("gone"));
	__real_larch_seal_make(seal, use, id, log);
}

int
__wrap_store_share_erase(struct store *s, uint64_t device,
    const u_char epoch[LARCH_HASH_LEN])
{
	return lie("keep-shares") ? 0 :
	    __real_store_share_erase(s, device, epoch);
}
