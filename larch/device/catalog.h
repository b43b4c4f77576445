/* SPDX-License-Identifier: ISC */
/*
 * What gives a device's records their names: the sealed names that dealt
 * records point to, and the entries of the keys that live records hold.
 *
 * A thief can seal both. So a name counts only through its hash, and an entry
 * only if its key commits to it or the owner has vouched for it. A catalog
 * leaves out every other entry.
 */

#ifndef LARCH_DEVICE_CATALOG_H
#define LARCH_DEVICE_CATALOG_H

#include "larch/credential/credential.h"
#include "larch/device/client.h"
#include "larch/owner/ledger.h"

struct larch_known_key {
	u_char public[LARCH_POINT_LEN];		/* first: the sort key */
	struct larch_key_entry entry;
	const struct larch_credential *credential;
	u_char fingerprint[LARCH_HASH_LEN];
};

struct larch_known_name {
	u_char hash[LARCH_HASH_LEN];		/* first: the sort key */
	const struct larch_credential *credential;
	char name[LARCH_MAX_NAME + 1];
	/* The one key that was registered under this name, or NULL. */
	const struct larch_known_key *key;
	size_t nkeys;		/* that have an entry with this name */
};

/* Starts zeroed. */
struct larch_catalog {
	size_t nnames, nkeys;
	struct larch_known_name *names;
	struct larch_known_key *keys;
	int ambiguous;		/* some key has two names that both count */
};

/* A device's names and entries as logs keep them. Starts zeroed. */
struct larch_sealed_catalog {
	size_t nnames, nentries;
	struct larch_sealed_name *names;
	struct larch_sealed_entry *entries;
};

/* Appends the second to the first. Returns 0, or -1 if there is no memory. */
int	larch_catalog_append(struct larch_sealed_catalog *,
	    const struct larch_sealed_catalog *);

/*
 * Appends what a log holds for a device, up to LARCH_MAX_NAMES of each kind and
 * the rest of that page. Returns 0, or -1 with the client's notice.
 */
int	larch_catalog_read(struct larch_sealed_catalog *, struct larch_client *,
	    int as_owner, const u_char device[LARCH_ID_LEN]);

void	larch_catalog_clear_sealed(struct larch_sealed_catalog *);

/*
 * Replaces the catalog with the sealed items that count. It sorts them, and
 * takes those that several logs gave only once. The epoch gives the owner's
 * vouches, and is NULL if there is none. Returns 0, or -1 if there is no
 * memory. Clear the catalog either way.
 */
int	larch_catalog_open(struct larch_catalog *,
	    struct larch_sealed_catalog *, const struct larch_archive *,
	    const struct larch_epoch *);

/* These return NULL if there is none. */
const struct larch_known_name *larch_catalog_name(const struct larch_catalog *,
	    const u_char hash[LARCH_HASH_LEN]);
const struct larch_known_key *larch_catalog_key(const struct larch_catalog *,
	    const u_char public[LARCH_POINT_LEN]);

void	larch_catalog_clear(struct larch_catalog *);

#endif /* LARCH_DEVICE_CATALOG_H */
