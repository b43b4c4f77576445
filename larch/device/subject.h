/* SPDX-License-Identifier: ISC */
/*
 * A device whose records are being read, with what opens them and gives them
 * their names. It is the same for all logs, and holds an archive key.
 */

#ifndef LARCH_DEVICE_SUBJECT_H
#define LARCH_DEVICE_SUBJECT_H

#include "larch/device/catalog.h"
#include "larch/device/device.h"
#include "larch/device/seen.h"

struct larch_subject {
	struct larch_archive archive;	/* its "device" is always set */
	int readable;			/* the archive has its keys */
	u_char share[LARCH_POINT_LEN];	/* X, for live records */
	struct larch_device *device;	/* if it is here, else NULL */

	struct larch_catalog catalog;	/* from all logs together */
	int grown;		/* it has records newer than the catalog */
	uint64_t logins;	/* that have been numbered */
	int unnumbered;		/* an unknown number of logins went unread */
	/* For pruning: */
	uint64_t kept_from;	/* if not 0, its records from then on stay */
	uint64_t leaving;	/* logins of which every copy is to go */
	/* For following: the digests, and the C1s, of the records shown. */
	struct larch_seen shown, ciphertexts;

	struct larch_subject *next;
};

enum larch_origin {
	LARCH_ORIGIN_UNKNOWN,		/* only the device itself can tell */
	LARCH_ORIGIN_OURS,
	LARCH_ORIGIN_FOREIGN
};

struct larch_copy;

/* One login, opened as far as it will open. */
struct larch_entry {
	const u_char *device;
	uint64_t number;		/* from 1, or 0 if not known */
	const struct larch_record *record;	/* with the latest time */
	struct larch_copy *const *copies;	/* in the order of the logs */
	size_t ncopies;
	int hashed;			/* "name_hash" is set */
	u_char name_hash[LARCH_HASH_LEN];
	const char *name;		/* NULL if no name or entry fits */
	const u_char *fingerprint;	/* of its key, or NULL if unknown */
	const struct larch_credential *credential;	/* or NULL */
	int intact;			/* no copy, and its note opened */
	struct larch_note note;
	enum larch_origin origin;
	int suspect;			/* foreign, not intact or nameless */
};

/*
 * Finds a device in a list, or adds it at the end. The key is NULL if it is not
 * known. Returns NULL if there is no memory.
 */
struct larch_subject *larch_subject_get(struct larch_subject **list,
	    const u_char id[LARCH_ID_LEN], const u_char *archive_key);

/* Returns NULL if the list lacks that device. */
struct larch_subject *larch_subject_find(struct larch_subject *list,
	    const u_char id[LARCH_ID_LEN]);

/*
 * Fills in the entry's name, key, note and origin from the record, and zeroes
 * the rest. "intact" says only whether the note opened.
 */
void	larch_subject_open(const struct larch_subject *,
	    const struct larch_record *, struct larch_entry *);

/* Wipes and frees the whole list. */
void	larch_subjects_free(struct larch_subject **list);

#endif /* LARCH_DEVICE_SUBJECT_H */
