/* SPDX-License-Identifier: ISC */
/*
 * Learns how a login went from the log of our ssh at level DEBUG3. A server
 * that speaks psipk does not know which key logged in, so only ssh can tell.
 *
 * A server can put lines of its own into that log. It could thereby mislead us
 * about logins to itself, which it controls in any case.
 */

#ifndef LARCH_HOSTS_TRANSCRIPT_H
#define LARCH_HOSTS_TRANSCRIPT_H

#include "larch/device/notice.h"
#include "larch/hosts/list.h"

struct hosts_transcript {
	struct hosts_list lines;
	int authenticated;
	int denied;		/* ssh ran out of keys and methods */
	int unknown_host;	/* the host's key was not accepted */
	int no_command;		/* the server refused to run one */
	int several_steps;	/* a method had only partial success */
	int certificate;	/* a key came with one */
	int takes_sk;		/* the server announced sk-ecdsa keys */
	char method[32];	/* that completed the login */
	struct hosts_list keys;	/* fingerprints of those that succeeded */
};

/* Replaces the contents of a transcript, which starts zeroed. */
void	hosts_transcript_read(struct hosts_transcript *, const char *path);
void	hosts_transcript_clear(struct hosts_transcript *);

/* Did the key with this fingerprint log in, with no other key beside it? */
int	hosts_transcript_proves(const struct hosts_transcript *,
	    const char *fingerprint);

/*
 * Given that the key in this file did not log in, is that because the server
 * turned it down? If not, it could not sign, or the connection failed.
 */
int	hosts_transcript_refused(const struct hosts_transcript *,
	    const char *path);

/* Adds ssh's last complaints to the notice. */
void	hosts_transcript_explain(const struct hosts_transcript *,
	    struct larch_notice *);

#endif /* LARCH_HOSTS_TRANSCRIPT_H */
