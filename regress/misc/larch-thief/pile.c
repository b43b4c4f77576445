/* SPDX-License-Identifier: ISC */
/*
 * A long history in no time. Prints the SQL that gives a sole log so many more
 * records of a device, a second apart, and notes them in the device's journal.
 */

#include "includes.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include <sodium.h>

#include "log.h"
#include "sshbuf.h"

#include "larch/record/archive.h"
#include "regress/misc/larch-thief/thief.h"

#define JOURNAL_ENTRY	16

#define PUT(before, a)	put_bytes(before, a, sizeof(a))

static void
put_bytes(const char *before, const u_char *p, size_t len)
{
	char hex[2 * LARCH_MAX_RECORD + 1];

	printf("%sX'%s'", before, sodium_bin2hex(hex, sizeof(hex), p, len));
}

static void
make_record(struct larch_record *r, const struct larch_archive *archive,
    uint32_t index)
{
	struct larch_note note = { .kind = LARCH_NOTE_LOGIN, .text = "old" };
	u_char name[LARCH_HASH_LEN];

	crypto_hash_sha256(name, (const u_char *)APPLICATION,
	    strlen(APPLICATION));
	r->dealt.index = index;
	POKE_U32(r->dealt.nonce, index);
	REQUIRE(larch_record_crypt(archive->key, r->dealt.nonce, name,
	    r->dealt.name) == 0);
	larch_note_seal(archive, r, &note);
}

void
pile(char **args)
{
	struct thief *t = steal_state(args[0], NULL);
	struct larch_device_info info = status(t);
	struct larch_record r = { .kind = LARCH_RECORD_DEALT };
	int i, count = strtonum(args[1], 1, 10000000, NULL);
	struct larch_archive archive;
	struct larch_stub stub = { 0 };
	FILE *journal;

	r.time = strtonum(args[2], 1, UINT32_MAX, NULL);
	REQUIRE(count != 0 && r.time != 0);
	REQUIRE(larch_archive_init(&archive, t->device.state.archive_key,
	    info.id) == 0);
	/* This gives the file its header. */
	REQUIRE(larch_journal_append(t->device.dir, stub.digest) == 0);
	REQUIRE((journal = fdopen(openat(t->device.dir, LARCH_JOURNAL_FILE,
	    O_WRONLY | O_APPEND), "a")) != NULL);
	puts("BEGIN;");
	for (i = 0; i < count; i++, r.time++) {
		make_record(&r, &archive, info.chain.count);
		larch_stub_make(&stub, &r);
		larch_chain_add_stub(&info.chain, &stub);
		REQUIRE(fwrite(stub.digest, JOURNAL_ENTRY, 1, journal) == 1);
		printf("INSERT INTO records (device, seq, presignature, "
		    "signed, nonce, name, note, address) SELECT number, %llu, "
		    "%u, %llu", (unsigned long long)info.chain.count,
		    r.dealt.index, (unsigned long long)r.time);
		PUT(", ", r.dealt.nonce);
		PUT(", ", r.dealt.name);
		PUT(", ", r.note);
		PUT(", ", r.address);
		PUT(" FROM devices WHERE id = ", info.id);
		puts(";");
	}
	printf("UPDATE devices SET records = %llu",
	    (unsigned long long)info.chain.count);
	PUT(", head = ", info.chain.head);
	PUT(" WHERE id = ", info.id);
	puts("; COMMIT;");
	REQUIRE(fclose(journal) == 0);
}
