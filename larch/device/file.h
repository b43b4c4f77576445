/* SPDX-License-Identifier: ISC */
/*
 * The files in a device's folder. Most are small and private, are replaced
 * whole, and end in a checksum.
 *
 * When root runs on a user's device, as under sudo, each file that is made
 * here belongs to the owner of the state file. Otherwise one login would lock
 * the user out. All functions are thread-safe.
 *
 * Functions return 0 or a code of larch/base/error.h, unless they say more.
 */

#ifndef LARCH_DEVICE_FILE_H
#define LARCH_DEVICE_FILE_H

#define LARCH_STATE	"device"

struct sshbuf;

/*
 * LARCH_E_CHECKSUM for a wrong checksum, and SSH_ERR_KEY_BAD_PERMISSIONS
 * if others can read the file.
 */
int	larch_file_read(int dir, const char *name, struct sshbuf *);

/* Atomic and durable. The caller holds the folder's lock. */
int	larch_file_write(int dir, const char *name, const struct sshbuf *);

/* The same under another lock, which guards that temporary name. */
int	larch_file_write_via(int dir, const char *name, const char *temporary,
	    const struct sshbuf *);

/* As larch_file_write(), unless the file already has those contents. */
int	larch_file_update(int dir, const char *name, const struct sshbuf *);

/*
 * Opens a file without a checksum for reading and writing, and makes it if it
 * is missing. Returns the descriptor, or -1 with errno set.
 */
int	larch_file_open(int dir, const char *name);

/* The same for a sub-folder of the device's, which may not be a link. */
int	larch_file_folder(int dir, const char *name);

/* Closes a descriptor unless it is -1, and leaves errno alone. */
void	larch_file_close(int fd);

#endif /* LARCH_DEVICE_FILE_H */
