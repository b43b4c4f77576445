/* SPDX-License-Identifier: ISC */
/* Ways to make an audit show the wrong name for a key, or no record at all. */

#include "includes.h"

#include <stdlib.h>
#include <string.h>

#include "authfile.h"
#include "log.h"
#include "sshbuf.h"
#include "sshkey.h"

#include "larch/device/upgrade.h"
#include "larch/scheme/device.h"
#include "regress/misc/larch-thief/thief.h"

static struct larch_notice notice;
static struct larch_device device;
static struct larch_archive archive;

static void
check(int r)
{
	if (r != 0)
		fatal("%s", notice.text);
}

static void
take(const char *home)
{
	check(larch_device_init(&device, larch_device_schemes, home, &notice));
	check(larch_device_acquire(&device));
	REQUIRE(larch_archive_init(&archive, device.state.archive_key,
	    device.state.enrolment.device) == 0);
}

/* An entry of version 1 can name any public key. */
static void
entry_for(struct larch_key_entry *entry, const char *file, const char *name)
{
	struct sshbuf *b = sshbuf_new();
	struct sshkey *key;

	memset(entry, 0, sizeof(*entry));
	strlcpy(entry->name, name, sizeof(entry->name));
	REQUIRE(b != NULL && sshkey_load_public(file, &key, NULL) == 0 &&
	    sshkey_putb(key, b) == 0 && sshbuf_skip_string(b) == 0 &&
	    sshbuf_skip_string(b) == 0 && sshbuf_get_u32(b, NULL) == 0 &&
	    sshbuf_get(b, entry->point, sizeof(entry->point)) == 0);
	sshkey_free(key);
	sshbuf_free(b);
}

static void
send_entry(const struct larch_key_entry *entry)
{
	struct larch_request req = { .route = LARCH_ENTRY };

	larch_key_entry_seal(&req.entry, &archive, entry);
	check(larch_call(&device.links[0].client, &req, NULL));
}

/* Leaves the log every entry that might give the key this name. */
void
misname(char **args)
{
	struct larch_key_entry forged, real;

	take(args[0]);
	entry_for(&forged, args[1], args[2]);
	if (larch_entries_fetch(&real, &device, forged.point) == 1) {
		memcpy(real.name, forged.name, sizeof(real.name));
		send_entry(&real);
	}
	send_entry(&forged);
	/* The thief's own logins then take the key for one that may sign. */
	check(larch_entries_add(&device, &forged));
}

/* A thief who has the recovery code too can sign a second name. */
void
vouch_again(char **args)
{
	struct larch_recovery code;
	struct larch_session session;
	struct larch_upgrade upgrade;

	take(args[0]);
	REQUIRE(larch_recovery_parse(args[3], &code) == 0);
	check(larch_session_open(&session, &code, &device, &notice));
	check(larch_upgrade_start(&upgrade, &session, &device));
	REQUIRE((upgrade.entries = malloc(sizeof(*upgrade.entries))) != NULL);
	entry_for(upgrade.entries, args[1], args[2]);
	upgrade.count = 1;
	check(larch_upgrade_finish(&upgrade));
	larch_upgrade_clear(&upgrade);
	larch_session_close(&session);
}

/* Gives the folder an archive key, and so an A, that the owner lacks. */
void
own_archive(char **args)
{
	take(args[0]);
	REQUIRE(larch_archive_keygen(device.state.archive_key,
	    device.state.enrolment.commitment) == 0);
	check(larch_device_save(&device, LARCH_STATE));
}
