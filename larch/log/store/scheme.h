/* SPDX-License-Identifier: ISC */
/*
 * The log's table of schemes: what the rest of the log asks of each way to
 * sign. A scheme's routes and its recorder (service/record.h) reach the log
 * through the table of routes, and its tables are made by the migrations.
 */

#ifndef LARCH_LOG_STORE_SCHEME_H
#define LARCH_LOG_STORE_SCHEME_H

#include "larch/log/store/store.h"

/* Each name stands for a LOG_SCHEME() in larch/scheme/NAME/log/scheme.c. */
#define LOG_SCHEMES(X) \
	X(dealt) \
	X(live) \
	X(quorum)

/* LOG_SCHEME_dealt and so on: each scheme's place in the table. */
#define LOG_SCHEME_INDEX(name)	LOG_SCHEME_##name,
enum {
	LOG_SCHEMES(LOG_SCHEME_INDEX)
	LOG_NSCHEMES
};

struct call;
struct limits;

/* Takes one number for Prometheus. The type is "counter" or "gauge". */
typedef void log_scheme_metric(void *out, const char *name, const char *type,
    const char *help, uint64_t value);

/* A quorum is a mask of positions in the account's list of logs. */
#define LOG_QUORUM_MASKS	(1 << LARCH_MAX_LOGS)

/* What some devices have left to sign with, for the operator's listings. */
struct log_supply {
	uint64_t live;		/* devices that may sign live */
	uint64_t dealt;		/* presignatures */
	struct {
		int ours;	/* this log is in that quorum */
		uint64_t presignatures;
	} quorum[LOG_QUORUM_MASKS];
};

/* Functions return 0 or an error from db.h. */
struct log_scheme {
	/*
	 * Its tables, ended by NULL. Backups leave them out and a restore
	 * empties them, as secrets that must answer only once require.
	 */
	const char * const *tables;

	/*
	 * Its tables that backups keep, ended by NULL, if it has any. The first
	 * column of each is "device": a device's number, or 0 in a row that is
	 * the whole log's. A restore may renumber devices, so bind sealed
	 * values to a device's id.
	 */
	const char * const *kept_tables;

	/* Adds what the scheme knows of a device to its description. */
	int	(*describe)(struct store *, const struct device *,
		    struct larch_device_info *);

	/* Adds what a device that is not revoked has left to sign with. */
	int	(*supply)(struct store *, const struct device *,
		    struct log_supply *);

	/*
	 * The next five run inside their caller's transaction. This one when
	 * the call's device ends its enrolment, which it may refuse.
	 */
	int	(*confirm)(struct call *);

	/*
	 * Or NULL. The owner has approved what "describe" showed as pending.
	 * The device is saved afterwards.
	 */
	int	(*approve)(struct store *, struct device *);

	/* Deletes all that could sign for a device that is revoked or gone. */
	int	(*erase)(struct store *, uint64_t device);

	/*
	 * Or NULL. Deletes what a device could sign with in one epoch, whose
	 * share is being erased. Its other epochs go on.
	 */
	int	(*erase_epoch)(struct store *, uint64_t device,
		    const u_char epoch[LARCH_HASH_LEN]);

	/* The log has gone back in time: spends all that it may have used. */
	int	(*retire)(struct store *);

	/* Or NULL. Wipes and frees a connection's state: see session.h. */
	void	(*hang_up)(void *state);

	/*
	 * All four or none. They look after what the scheme shares between a
	 * service's threads: see service_init() and what follows it.
	 */
	void	*(*open)(const struct limits *);
	void	(*start)(void *shared, const struct store *,
		    void (*prepare)(void));
	void	(*measure)(void *shared, log_scheme_metric *, void *out);
	void	(*close)(void *shared);
};

#define LOG_SCHEME(name)	const struct log_scheme log_scheme_##name

/* All of them, ended by NULL. */
extern const struct log_scheme * const log_schemes[];

/* These call every scheme, and stop at the first error. */
int	log_schemes_describe(struct store *, const struct device *,
	    struct larch_device_info *);
int	log_schemes_supply(struct store *, const struct device *,
	    struct log_supply *);
int	log_schemes_confirm(struct call *);
int	log_schemes_approve(struct store *, struct device *);
int	log_schemes_erase(struct store *, uint64_t device);
int	log_schemes_erase_epoch(struct store *, uint64_t device,
	    const u_char epoch[LARCH_HASH_LEN]);
int	log_schemes_retire(struct store *);

#endif /* LARCH_LOG_STORE_SCHEME_H */
