/* SPDX-License-Identifier: ISC */
/*
 * Runs ssh and ssh-add, many at once. They come from this installation, so that
 * they know split keys and word their logs as transcript.c expects.
 *
 * A runner has a private scratch folder, and a process that answers its
 * programs' questions (see asker.h). That process removes the folder when this
 * one ends, even if this one is killed. Open the runner before any thread
 * starts or any secret is loaded; after that, its functions are thread-safe.
 */

#ifndef LARCH_HOSTS_RUNNER_H
#define LARCH_HOSTS_RUNNER_H

#include <sys/types.h>

#include <limits.h>

#include "larch/device/notice.h"
#include "larch/hosts/list.h"

struct hosts_runner {
	const char *config;		/* for -F, or NULL for ssh's own */
	char scratch[PATH_MAX];
	struct hosts_list environment;
	pid_t asker;
	int control;
};

/*
 * "keys" is the device's folder. Returns 0, or -1 with a notice; close it
 * either way. SIGPIPE is ignored from then on.
 */
int	hosts_runner_open(struct hosts_runner *, const char *config,
	    const char *keys, struct larch_notice *);
void	hosts_runner_close(struct hosts_runner *);

/* Gives the passphrase of the device's keys, so that it is not asked for. */
void	hosts_runner_teach(const struct hosts_runner *, const char *passphrase);

/* Is the user being asked a question now? */
int	hosts_runner_asking(const struct hosts_runner *);

/* The path of a new, empty scratch file, to be freed. Failure is fatal. */
char	*hosts_runner_file(const struct hosts_runner *);

/* Starts a command line with the path of an installed program. */
void	hosts_runner_program(struct hosts_list *argv, const char *name);

/* The same for ssh, with -F unless "config" is NULL, and -o for each line. */
void	hosts_runner_ssh(struct hosts_list *argv, const char *config,
	    const struct hosts_list *lines);

/*
 * Starts a program with "fd" as its input and output, and its errors going to a
 * file. Returns its id, or -1 after writing the cause to that file.
 */
pid_t	hosts_runner_spawn(const struct hosts_runner *,
	    const struct hosts_list *argv, int fd, const char *errors);

/* Returns the exit status, or 255 if there is none. */
int	hosts_runner_reap(pid_t);

/* Runs a program to its end, and adds what it printed to the lists. */
int	hosts_runner_run(const struct hosts_runner *,
	    const struct hosts_list *argv, struct hosts_list *output,
	    struct hosts_list *errors);

/* Adds a file's lines, without any "\r" at their ends, if it can be read. */
void	hosts_runner_read(const char *path, struct hosts_list *);

/* Calls fn(arg, i) for each i below n, from a few threads. */
void	hosts_runner_each(size_t n, void (*fn)(void *, size_t), void *arg);

#endif /* LARCH_HOSTS_RUNNER_H */
