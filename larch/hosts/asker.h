/* SPDX-License-Identifier: ISC */
/*
 * Puts the questions of many ssh processes to the user, one at a time, and asks
 * for each key's passphrase only once.
 *
 * Those processes get ssh-larch as their SSH_ASKPASS, through a link in a
 * private folder. Run by that name, it passes the question to a socket in the
 * same folder, where one process answers them all. Passwords are never kept, so
 * what is typed for one host cannot reach another.
 */

#ifndef LARCH_HOSTS_ASKER_H
#define LARCH_HOSTS_ASKER_H

/* The names in the private folder. */
#define HOSTS_ASKER_LINK	"ssh-larch-askpass"
#define HOSTS_ASKER_SOCKET	"ask"
#define HOSTS_ASKER_BUSY	"asking"	/* while the user types */

/*
 * Answers questions on the listening socket until "control" is closed. The keys
 * in the folder "keys" are taken to share a passphrase until one refuses it.
 * That passphrase may also be written to "control", with its NUL, in one piece.
 */
void	hosts_asker_serve(const char *folder, int listener, int control,
	    const char *keys);

/* Was the program run through the link? If so, the second is its main(). */
int	hosts_asker_called(const char *argv0);
int	hosts_asker_main(char **argv);

#endif /* LARCH_HOSTS_ASKER_H */
