/* SPDX-License-Identifier: ISC */
/* Signs an account's documents, and makes its session and its device. */

#include "includes.h"

#include <ftw.h>
#include <stdio.h>

#include <sodium.h>

#include "sshbuf.h"

#include "stage.h"

#include "larch/device/moving.h"
#include "larch/owner/older.h"
#include "larch/record/archive-key.h"
#include "larch/record/point.h"

struct larch_ledger book;
struct larch_owner owners[NCODES];
struct larch_session session;
struct larch_device device;
struct larch_notice notice;
const u_char laptop[LARCH_ID_LEN] = { 1 }, desktop[LARCH_ID_LEN] = { 2 };

static struct larch_recovery codes[NCODES];
static struct larch_member members[2];
static struct larch_state laptop_state = { .key_seed = { 7 }, .share = { 2 } };
static char home[PATH_MAX];

const char *
containing(const char *text, const char *part)
{
	return strstr(text, part) != NULL ? part : text;
}

static int
code_of(const struct larch_epoch *e)
{
	int i = 0;

	while (memcmp(owners[i].key.public, e->key, LARCH_PUBLIC_LEN) != 0)
		i++;
	return i;
}

static const struct larch_key *
key_of(const struct larch_epoch *e)
{
	return &owners[code_of(e)].key;
}

static const char *
names_of(const struct larch_epoch *e)
{
	static char names[LARCH_MAX_LOGS + 1];
	uint32_t i;

	for (i = 0; i < e->logs->count; i++)
		names[i] = e->logs->log[i].url[strlen("https://")] & ~0x20;
	names[i] = '\0';
	return names;
}

const struct larch_document *
write_down(struct larch_ledger *l, struct larch_document *d,
    const struct larch_key *first, const struct larch_key *second)
{
	struct sshbuf *b = sshbuf_new();

	ASSERT_INT_EQ(larch_document_sign(b, d, first, second), 0);
	ASSERT_INT_EQ(larch_ledger_add(l, sshbuf_ptr(b), sshbuf_len(b), NULL),
	    0);
	sshbuf_free(b);
	return larch_ledger_find(l, d->id);
}

const struct larch_document *
first_list(struct larch_ledger *l, const char *names, int code)
{
	struct larch_document d = { .type = LARCH_DOC_LIST, .list = {
		.number = 1, .logs = logs_of(names), .count = 2,
		.members = members
	} };

	memcpy(d.list.first_log, at('A')->log.id, LARCH_HASH_LEN);
	larch_ledger_clear(l);
	return write_down(l, &d, &owners[code].key, &owners[code].key);
}

const struct larch_epoch *
found(const char *names)
{
	const char *p;

	larch_session_close(&session);
	logs_reset();
	introduce(names, &owners[OLD].key);
	for (p = names; *p != '\0'; p++)
		at(*p)->keeper.introduced = 0;
	give(names, first_list(&book, names, OLD));
	return book.first;
}

const struct larch_epoch *
list_out(const struct larch_epoch *source, const char *names, int code)
{
	struct larch_document d;

	ASSERT_INT_EQ(larch_change_draft(&d, &book, source, source), 0);
	d.list.logs = logs_of(names);
	larch_older_seal(&d, &codes[code], &codes[code_of(source)]);
	write_down(&book, &d, key_of(source), &owners[code].key);
	larch_change_draft_free(&d);
	return book.epochs;
}

const struct larch_document *
switch_to(const struct larch_epoch *e)
{
	struct larch_document d = { .type = LARCH_DOC_SWITCH };
	const char *name;

	memcpy(d.epoch, e->source->list->id, sizeof(d.epoch));
	memcpy(d.to.list, e->list->id, sizeof(d.to.list));
	d.to.transcript[0] = 1;
	for (name = names_of(e); *name != '\0'; name++)
		larch_acknowledgement_make(&d.to.acknowledgements[d.to.count++],
		    d.to.list, d.to.transcript, &at(*name)->key);
	return write_down(&book, &d, key_of(e->source), key_of(e));
}

const struct larch_document *
state(const struct larch_epoch *e, struct larch_document d)
{
	memcpy(d.epoch, e->list->id, sizeof(d.epoch));
	return write_down(&book, &d, key_of(e), NULL);
}

const struct larch_document *
revocation(const struct larch_epoch *e)
{
	struct larch_document d = { .type = LARCH_DOC_REVOKE };

	memcpy(d.device, desktop, sizeof(d.device));
	return state(e, d);
}

const struct larch_document *
departure(const struct larch_epoch *e, int name, uint32_t through,
    enum parting parting)
{
	struct larch_document d = { .type = LARCH_DOC_DEPART };

	memcpy(d.depart.log, at(name)->log.id, LARCH_HASH_LEN);
	d.depart.through = through;
	d.depart.manifest[0] = parting == LEGACY;
	return state(e, d);
}

const struct larch_document *
receipts(const struct larch_epoch *e, const char *names)
{
	struct larch_document d = { .type = LARCH_DOC_RECEIPTS };

	memcpy(d.receipts.exit, e->entry->id, sizeof(d.receipts.exit));
	while (*names != '\0')
		larch_seal_make(&d.receipts.seals[d.receipts.count++],
		    LARCH_SEAL_RECEIPT, e->entry->id, &at(*names++)->key);
	return state(e, d);
}

void
teach(const char *names, const struct larch_epoch *e)
{
	const struct larch_document **lineage;
	uint32_t i, count;

	ASSERT_INT_EQ(larch_ledger_lineage(&book, e, &lineage, &count), 0);
	for (i = 0; i < count; i++)
		give(names, lineage[i]);
	free(lineage);
}

const struct larch_epoch *
deal(const struct larch_epoch *source, const char *names, int code)
{
	const struct larch_epoch *e = list_out(source, names, code);
	struct stage_log *l;

	introduce(names, key_of(source));
	teach(names_of(source), e);
	teach(names, e);
	for (; *names != '\0'; names++) {
		l = at(*names);
		ASSERT_U32_LT(l->keeper.nholdings, MAX_HOLDINGS);
		memcpy(l->holdings[l->keeper.nholdings++].list, e->list->id,
		    LARCH_HASH_LEN);
	}
	return e;
}

int
open_with(int code, const char *names, struct larch_device *local)
{
	struct larch_recovery typed = codes[code];
	char *text;

	typed.logs = logs_of(names);
	ASSERT_INT_EQ(larch_recovery_format(&typed, &text), 0);
	ASSERT_INT_EQ(larch_recovery_parse(text, &typed), 0);
	free(text);
	larch_session_close(&session);
	notice.text[0] = '\0';
	return larch_session_open(&session, &typed, local, &notice);
}

static int
remove_one(const char *path, const struct stat *st, int type, struct FTW *ftw)
{
	return remove(path);
}

static void
remove_home(void)
{
	if (home[0] == '\0')
		return;
	larch_device_close(&device);
	ASSERT_INT_EQ(nftw(home, remove_one, 8, FTW_DEPTH | FTW_PHYS), 0);
}

void
enrol(const struct larch_epoch *e)
{
	static const struct larch_device_scheme *const no_schemes[] = { NULL };
	const char *tmp = getenv("TMPDIR");

	remove_home();
	snprintf(home, sizeof(home), "%s/survey.XXXXXX",
	    tmp != NULL ? tmp : "/tmp");
	ASSERT_PTR_NE(mkdtemp(home), NULL);
	setenv("LARCH_HOME", home, 1);
	notice.text[0] = '\0';
	ASSERT_INT_EQ(larch_device_init(&device, no_schemes, NULL, &notice), 0);
	device.state = laptop_state;
	ASSERT_INT_EQ(larch_device_lock(&device), 0);
	ASSERT_INT_EQ(larch_links_open(&device, e->logs), 0);
	ASSERT_INT_EQ(larch_links_save(&device, e->list->id), 0);
	ASSERT_INT_EQ(larch_device_save(&device, LARCH_STATE), 0);
	ASSERT_INT_EQ(larch_device_load(&device, LARCH_STATE), 0);
	ASSERT_INT_EQ(larch_papers_pin(&device, &book, e->list->id), 0);
	larch_device_unlock(&device);
}

/* The two devices share their keys, which no test here can tell. */
static void
make_member(struct larch_member *m, const u_char id[LARCH_ID_LEN])
{
	struct larch_escrow escrow = { .label = "device" };
	struct larch_wrapper wrapper;
	struct larch_key key;

	m->flags = LARCH_MEMBER_KEYS | LARCH_MEMBER_LIVE;
	memcpy(m->id, id, sizeof(m->id));
	larch_key_from_seed(&key, laptop_state.key_seed);
	larch_key_id(key.public, m->signer);
	memcpy(m->share, laptop_state.share, sizeof(m->share));
	memcpy(m->archive.commitment, laptop_state.enrolment.commitment,
	    sizeof(m->archive.commitment));
	memcpy(escrow.archive_key, laptop_state.archive_key,
	    sizeof(escrow.archive_key));
	larch_owner_wrapper(&owners[OLD], &wrapper);
	ASSERT_INT_EQ(larch_archive_point(m->archive.point, escrow.archive_key),
	    0);
	ASSERT_INT_EQ(larch_wrap(m->archive.wrap, &escrow, &wrapper, id), 0);
}

void
tests(void)
{
	int i;

	ASSERT_INT_NE(sodium_init(), -1);
	unsetenv("LARCH_TIMEOUT");
	logs_reset();
	for (i = 0; i < NCODES; i++) {
		memcpy(codes[i].first_log, at('A')->log.id, LARCH_HASH_LEN);
		codes[i].secret[0] = i;
		larch_owner_derive(&owners[i], &codes[i]);
	}
	memcpy(laptop_state.enrolment.device, laptop, sizeof(laptop));
	memcpy(laptop_state.enrolment.log_id, at('A')->log.id, LARCH_HASH_LEN);
	ASSERT_INT_EQ(larch_archive_keygen(laptop_state.archive_key,
	    laptop_state.enrolment.commitment), 0);
	make_member(&members[0], laptop);
	make_member(&members[1], desktop);

	completion_tests();
	lie_tests();
	paper_tests();
	recovery_tests();
	audit_tests();

	larch_session_close(&session);
	remove_home();
	logs_reset();
	larch_ledger_clear(&book);
}

void
benchmarks(void)
{
}
