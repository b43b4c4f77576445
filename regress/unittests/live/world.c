/* SPDX-License-Identifier: ISC */
/* Makes, reads and writes the test vectors of live signing. */

#include "includes.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "sshbuf.h"

#include "larch/math/curve.h"
#include "larch/record/point.h"
#include "larch/scheme/live/message.h"
#include "regress/unittests/live/world.h"

struct world world;

#define VECTOR(name, member)	{ name, &world.member, sizeof(world.member) }

static const struct vector world_vectors[] = {
	VECTOR("log-id", pair.log),
	VECTOR("device-id", pair.device),
	VECTOR("signer", signer),
	VECTOR("archive-key", archive_key),
	VECTOR("x", x),
	VECTOR("y", y),
	VECTOR("commitment-key", commit),
	{ "paillier-key", &world.key, offsetof(struct live_key, device) },
	VECTOR("ask", ask),
	VECTOR("offer", offer),
	VECTOR("entry", entry),
	VECTOR("vouch", vouch),
	VECTOR("public-key", public_key),
	VECTOR("k0", k0),
	VECTOR("R0", first.nonce.r0),
	VECTOR("claim", first.claim),
	VECTOR("query", first.query),
	VECTOR("mu", mu),
	VECTOR("record-digest", record_digest),
	VECTOR("answer", first.answer),
	VECTOR("r", first.r),
	VECTOR("s", first.s),
	{ NULL, NULL, 0 }
};

static void
derive(void)
{
	world.public.parameters = world.offer.parameters;
	memcpy(world.public.context, world.key.context, HASH_LEN);
	world.public.device = world.key.device = world.ask.commit;
	live_tables_make(&world.tables, &world.public);
	live_verifier_init(&world.verifier, &world.commit);
}

void
vectors_load(const char *path, const struct vector *vectors)
{
	struct sshbuf *file;
	const struct vector *v;
	const char *p, *end;
	char start[32];
	size_t len;

	ASSERT_INT_EQ(sshbuf_load_file(test_data_file(path), &file), 0);
	ASSERT_INT_EQ(sshbuf_put_u8(file, 0), 0);
	for (v = vectors; v->name != NULL; v++) {
		snprintf(start, sizeof(start), "\n%s\n", v->name);
		ASSERT_PTR_NE(p = strstr((const char *)sshbuf_ptr(file), start),
		    NULL);
		p += strlen(start);
		ASSERT_PTR_NE(end = strstr(p, "\n\n"), NULL);
		ASSERT_INT_EQ(sodium_hex2bin(v->bytes, v->len, p, end - p,
		    "\t\n", &len, NULL), 0);
		ASSERT_SIZE_T_EQ(len, v->len);
	}
	sshbuf_free(file);
}

void
vectors_save(const char *path, const struct vector *vectors)
{
	FILE *f = fopen(test_data_file(path), "w");
	const struct vector *v;
	size_t i;

	ASSERT_PTR_NE(f, NULL);
	fputs("# PROTOCOL.larch describes these values.\n", f);
	for (v = vectors; v->name != NULL; v++) {
		fprintf(f, "\n%s", v->name);
		for (i = 0; i < v->len; i++)
			fprintf(f, "%s%02x", i % 32 == 0 ? "\n\t" : "",
			    ((u_char *)v->bytes)[i]);
		fputs("\n", f);
	}
	fputs("\n# End.\n", f);
	ASSERT_INT_EQ(fclose(f), 0);
}

void
world_load(const char *path)
{
	vectors_load(path, world_vectors);
	derive();
}

void
world_save(const char *path)
{
	vectors_save(path, world_vectors);
}

static void
archive_of(struct larch_archive *archive)
{
	ASSERT_INT_EQ(larch_archive_init(archive, world.archive_key,
	    world.pair.device), 0);
}

void
signature_start(struct signature *s, const u_char y[LARCH_SCALAR_LEN])
{
	struct larch_note note = { .kind = LARCH_NOTE_LOGIN, .text = "alice" };
	struct larch_archive archive;
	struct larch_record record;
	struct scalar share;

	memset(s, 0, sizeof(*s));
	ASSERT_INT_EQ(live_nonce_make(&s->nonce), 0);
	scalar_load(&share, y);
	ASSERT_INT_EQ(larch_record_encrypt(&record, &s->rho,
	    world.signer.archive, &share), 0);
	archive_of(&archive);
	larch_note_seal(&archive, &record, &note);
	memcpy(s->claim.c1, record.live.c1, LARCH_POINT_LEN);
	memcpy(s->claim.c2, record.live.c2, LARCH_POINT_LEN);
	memcpy(s->claim.note, record.note, LARCH_NOTE_LEN);
	randombytes_buf(s->claim.h, sizeof(s->claim.h));
}

void
signature_ask(struct signature *s)
{
	struct live_draft draft;
	struct scalar y;

	scalar_load(&y, world.y);
	live_draft_make(&draft, &world.public, &world.tables);
	ASSERT_PTR_EQ(live_query_make(&s->query, &s->claim, &s->pending, &draft,
	    &world.signer, s->nonce.r0, &y, &s->rho), NULL);
}

const char *
signature_check(struct signature *s)
{
	return live_query_fault(&s->checked, &s->nonce, &world.verifier,
	    &world.key, &world.signer, &s->claim, &s->query);
}

int
signature_finish(struct signature *s)
{
	ASSERT_INT_EQ(live_answer(s->answer, &s->checked), 0);
	return live_query_finish(s->r, s->s, &s->pending, s->answer);
}

static void
create_key(void)
{
	struct larch_key_entry entry = { LARCH_KEY_ECDSA, .name = "example" };
	struct larch_archive archive;

	ASSERT_INT_EQ(larch_key_entry_draw(&entry, world.y, world.signer.share),
	    0);
	ASSERT_INT_EQ(larch_key_entry_public(world.public_key, &entry), 0);
	archive_of(&archive);
	larch_key_entry_seal(&world.entry, &archive, &entry);
	larch_key_entry_vouch(world.vouch, world.pair.device, &world.entry);
}

static void
create_signature(void)
{
	struct signature *s = &world.first;
	struct larch_record record = { .kind = LARCH_RECORD_LIVE };
	struct live_nonce nonce;

	signature_start(s, world.y);
	signature_ask(s);
	nonce = s->nonce;
	ASSERT_PTR_EQ(signature_check(s), NULL);
	memcpy(world.mu, s->checked.mu, sizeof(world.mu));
	ASSERT_INT_EQ(signature_finish(s), 0);
	s->nonce = nonce;
	scalar_store(world.k0, &nonce.k0);

	live_claim_record(&record, &s->claim, world.mu);
	larch_record_digest(&record, world.record_digest);
}

void
world_create(void)
{
	struct paillier_public paillier;
	u_char point[LARCH_POINT_LEN], archive[LARCH_POINT_LEN];
	struct scalar x;

	memset(&world, 0, sizeof(world));
	randombytes_buf(&world.pair, sizeof(world.pair));
	randombytes_buf(world.archive_key, sizeof(world.archive_key));
	scalar_random(&x);
	scalar_store(world.x, &x);
	ASSERT_INT_EQ(curve_mul(point, &x, NULL, NULL), 0);
	ASSERT_INT_EQ(larch_archive_point(archive, world.archive_key), 0);
	live_signer_init(&world.signer, &world.pair, archive, point);

	ASSERT_INT_EQ(commit_generate(&world.commit), 0);
	ASSERT_INT_EQ(live_ask_make(&world.ask, &world.pair), 0);
	ASSERT_INT_EQ(paillier_generate(&paillier, &world.key.paillier), 0);
	ASSERT_INT_EQ(live_offer_make(&world.offer, &world.key, &paillier,
	    &world.pair, &world.ask, &world.commit, &x), 0);
	derive();
	create_key();
	create_signature();
}
