/* SPDX-License-Identifier: ISC */
/*
 * A fresh connection to a host, with sh at its far end. It never shares a
 * master, forwards nothing, and tells which key logged in before any script
 * that could change something is sent.
 *
 * Scripts go to sh's standard input, so the login shell's syntax plays no part.
 * Each is one compound command, so a script that is cut short does not run.
 */

#ifndef LARCH_HOSTS_SHELL_H
#define LARCH_HOSTS_SHELL_H

#include "larch/hosts/settings.h"
#include "larch/hosts/transcript.h"

enum hosts_shell_state {
	HOSTS_SHELL_FAILED,	/* no login, or the connection was lost */
	HOSTS_SHELL_BARRED,	/* logged in, but sh does not run there */
	HOSTS_SHELL_READY
};

enum hosts_shell_use {
	HOSTS_SHELL_REAL,
	/* It obeys pins, but changes neither them nor ssh's memory of keys. */
	HOSTS_SHELL_TRIAL
};

struct hosts_shell {
	enum hosts_shell_state state;
	struct hosts_transcript login;
	char token[17];		/* random, and safe in a file's name */

	const struct hosts_runner *runner;
	char *log, *errors;
	pid_t pid;
	int fd, silent;
};

/* The lines of ssh_config, or NULL, take precedence. Always close the shell. */
void	hosts_shell_open(struct hosts_shell *, const struct hosts_runner *,
	    const struct hosts_settings *, const struct hosts_list *lines,
	    enum hosts_shell_use);
void	hosts_shell_close(struct hosts_shell *);

/*
 * Runs a script in a subshell, in the login's folder. Returns 0 and, unless
 * "output" is NULL, what it printed, to be freed. Returns -1 with a notice if
 * it fails, prints a NUL byte, or gets no answer in six times larch_timeout().
 */
int	hosts_shell_run(struct hosts_shell *, const char *script, char **output,
	    struct larch_notice *);

/* Adds to the notice why the shell has failed. */
void	hosts_shell_explain(const struct hosts_shell *, struct larch_notice *);

/* Makes any text one word of a script. The caller frees it. */
char	*hosts_shell_quote(const char *);

#endif /* LARCH_HOSTS_SHELL_H */
