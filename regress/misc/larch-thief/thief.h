/* SPDX-License-Identifier: ISC */
/* Someone who has all of a device's state, and follows no rule of its own. */

#ifndef REGRESS_THIEF_H
#define REGRESS_THIEF_H

#include "larch/device/device.h"
#include "larch/scheme/dealt/message.h"

#define APPLICATION	"ssh:larch:blog"
#define NO_REPLY	(-1)

struct thief {
	struct larch_device device;
	struct larch_notice notice;
	const struct larch_held_batch *batch;
	uint32_t index;			/* the next that the log will take */
	int impatient;			/* never sends a request again */
	u_char y[LARCH_SCALAR_LEN], public[LARCH_POINT_LEN];
};

#define REQUIRE(condition) do { \
	if (!(condition)) \
		fatal("%s:%d: %s", __FILE__, __LINE__, #condition); \
} while (0)

/* The URL, unless it is NULL, replaces the one that the device has. */
struct thief *steal_state(const char *home, const char *url);
/* The same, for a device that has presignatures. */
struct thief *steal(const char *home, const char *url);

/* An honest request with the thief's index. The caller clears it. */
void	make_request(struct thief *, struct larch_request *);

/* Sends it on a new connection. Returns the error or NO_REPLY. */
int	submit(struct thief *, const struct larch_request *,
	    struct larch_answer *);

/* Does the answer give a valid signature for what "sign" describes? */
int	completes(const struct thief *, const struct larch_sign *,
	    const struct larch_answer *);

struct larch_device_info status(struct thief *);

/* Reads a count from the command line. */
int	number(const char *);

/* Prints the median of each array of seconds, in microseconds, and frees it. */
void	print_medians(double *times[2], int count);

/* The commands; thief.c lists their arguments. */
void	cheat(char **);
void	resume(char **);
void	race(char **);
void	waver(char **);
void	pester(char **);
void	rush(char **);
void	compare(char **);
void	live_cheat(char **);
void	live_order(char **);
void	live_collect(char **);
void	live_persist(char **);
void	live_compare(char **);
void	overtake(char **);
void	pile(char **);
void	quorum_cheat(char **);
void	quorum_linger(char **);
void	quorum_relabel(char **);
void	quorum_carry(char **);
void	quorum_abandon(char **);
void	misname(char **);
void	vouch_again(char **);
void	own_archive(char **);

#endif /* REGRESS_THIEF_H */
