/* SPDX-License-Identifier: ISC */
/* Fuzzes the pieces of a legacy, and the file of acknowledged chains. */

#include "includes.h"

#include <fcntl.h>

#include "regress/fuzz/formats.h"

#include "larch/device/excused.h"
#include "larch/owner/legacy.h"

/* A piece is named by its hash, so it must have only one encoding. */
int
run_piece(struct sshbuf *in)
{
	struct sshbuf *original = fuzz_copy(in), *again = fuzz_buffer();
	struct larch_piece piece;
	int r;

	if ((r = larch_piece_get(in, &piece)) != 0)
		return r;
	OK(larch_piece_put(again, &piece));
	larch_piece_clear(&piece);
	REQUIRE(fuzz_equal(again, original));
	REQUIRE(sshbuf_len(again) <= LARCH_MAX_PIECE);
	return 0;
}

void
seed_piece(void)
{
	static struct larch_record items[2] = { { .kind = LARCH_RECORD_LIVE } };
	struct larch_piece piece = { .count = 2, .records = items };
	struct sshbuf *b;

	for (piece.kind = LARCH_PIECE_MANIFEST;
	    piece.kind <= LARCH_PIECE_RECORDS; piece.kind++) {
		OK(larch_piece_put(b = fuzz_buffer(), &piece));
		fuzz_seed(b);
	}
}

/* The input is the file's contents, which get their checksum here. */
int
run_excused(struct sshbuf *in)
{
	static const u_char log[LARCH_HASH_LEN] = { 7 };
	struct larch_chain chain = { .count = 9 };
	struct larch_excused excused;
	uint32_t count;

	OK(larch_file_write(AT_FDCWD, LARCH_EXCUSED_FILE, in));
	larch_excused_load(&excused, AT_FDCWD);
	count = excused.count;
	larch_excused_set(&excused, log, &chain);
	OK(larch_excused_save(&excused, AT_FDCWD));
	larch_excused_load(&excused, AT_FDCWD);
	REQUIRE(larch_excused_get(&excused, log).count == chain.count);
	return count != 0 ? 0 : -1;
}

void
seed_excused(void)
{
	struct larch_excused excused = { .count = 2 };
	struct sshbuf *b = fuzz_buffer();

	OK(larch_excused_save(&excused, AT_FDCWD));
	OK(larch_file_read(AT_FDCWD, LARCH_EXCUSED_FILE, b));
	fuzz_seed(b);
}
