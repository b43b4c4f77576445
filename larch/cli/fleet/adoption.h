/* SPDX-License-Identifier: ISC */
/*
 * The steps that move one host onto a split key.
 *
 * Their order is what keeps the user from being locked out. The key is added
 * and tried while the configuration still gives the old login. The
 * configuration is changed only to what was tried. The old key is removed only
 * by a connection that the split key alone has just opened. Each step finds
 * what an earlier run did, so an interrupted job is finished by running it
 * again.
 *
 * A step runs for many hosts at once, and ends for all before the next begins.
 * It explains a failure in the host's notices.
 */

#ifndef LARCH_CLI_FLEET_ADOPTION_H
#define LARCH_CLI_FLEET_ADOPTION_H

#include <pthread.h>

#include "larch/cli/fleet/fleet.h"
#include "larch/hosts/authorized.h"
#include "larch/hosts/config-edit.h"
#include "larch/hosts/memo.h"

enum adoption_stage {
	ADOPTION_NEW,
	ADOPTION_SEEN,		/* today's login works */
	ADOPTION_TRIED,		/* the split key logs in */
	ADOPTION_CONFIGURED,
	ADOPTION_RECORDED	/* and it does so under the configuration */
};

struct adoption {
	const struct hosts_settings *where;
	enum adoption_stage stage;
	struct larch_notice fault;	/* why the job is not done */
	struct larch_notice hold;	/* why the old key must stay */

	/* What today's login showed. */
	struct hosts_memo old;
	int barred;		/* the host runs no sh, as a forge does not */
	int several_steps;	/* it wants a password as well as a key */
	int keyless;		/* ssh gets in with no key and no prompt */
	int takes_sk;
	struct hosts_authorized authorized;

	struct larch_listed_key key;
	char *public;		/* NULL until there is a key */
	int plain;
	int by_hand;		/* the user must give the host that key */

	/* ssh tries an agent's keys first, so another key can win. */
	int narrowed;		/* a second block shuts out other types */
	int outranked;		/* even that does not help */

	/* Other names for the account, which need the split key too. */
	const struct hosts_settings **aliases;
	size_t naliases;

	int unready;		/* the last step passes it over */
	int retiring;		/* the host may have removed the old key */
	int retired;		/* it has said so */
	int undo;		/* the new blocks let nobody in */
	int widen;		/* the second block is no longer needed */
};

struct adopter {
	struct fleet fleet;
	int retire, dry_run;
	char *passphrase;		/* of new keys; NULL if not asked */
	int made_key;
	struct adoption *hosts;
	size_t n;
	struct hosts_table others;	/* every way to a host that we know */
	char *backup;			/* of the configuration, or NULL */

	/*
	 * Hosts may share a file. Held for reading to append to one, and for
	 * writing to replace one while others may be appending.
	 */
	pthread_rwlock_t files;
	pthread_mutex_t mutex;		/* guards the device and no_key */
	struct larch_notice no_key[2];	/* why no sk or plain key is made */
};

/* adopt-install.c: logs in as today, and adds and tries the split key. */
void	adoption_install(struct adopter *, struct adoption *);

/* Does the device have a key of this name, so that none need be made? */
int	adoption_has_key(const struct adopter *, const struct adoption *);

/* adopt-lines.c: the lines of ssh_config that adopt tries and writes. */
enum adoption_lines {
	ADOPTION_KEY = 1,	/* use the split key, unless ssh does */
	ADOPTION_NARROW = 2,	/* offer only keys of its type */
	ADOPTION_WIDEN = 4,	/* undo that */
	ADOPTION_ALONE = 8,	/* use no agent or token */
	ADOPTION_QUIET = 16	/* do not fall back on a password */
};

void	adoption_lines(struct hosts_list *, const struct adoption *,
	    const struct hosts_settings *, int which);
void	adoption_add_key_block(struct hosts_edit *, const struct adoption *,
	    const struct hosts_settings *, struct larch_notice *fault);
void	adoption_add_narrow_block(struct hosts_edit *, struct adoption *);
int	adoption_is_narrowed(const struct adopter *, const struct adoption *);

/* Opens a shell with those lines. Returns 1 if the split key alone got in. */
int	adoption_log_in(struct hosts_shell *, const struct adopter *,
	    const struct adoption *, int which, enum hosts_shell_use);

/* adopt-aliases.c: fills "others", and then finds those that need the key. */
void	adoption_list_others(struct adopter *);
void	adoption_find_aliases(struct adopter *, struct adoption *);

/* adopt-retire.c: logs in as the user will, and may remove the old key. */
void	adoption_finish(struct adopter *, struct adoption *);

#endif /* LARCH_CLI_FLEET_ADOPTION_H */
