/* SPDX-License-Identifier: ISC */
/* Fuzzes what a larch device stores, and what its user types. */

#include "includes.h"

#include <fcntl.h>
#include <unistd.h>

#include "regress/fuzz/formats.h"
#include "regress/fuzz/keys.h"

#include "larch/credential/ssh/ssh.h"
#include "larch/base/armor.h"
#include "larch/device/keylist.h"
#include "larch/cli/since.h"
#include "util/printable.h"
#include "larch/device/file.h"
#include "larch/device/handle.h"
#include "larch/scheme/dealt/device/spent.h"

#define LOG	{ .url = "https://log.example:8443/a" }

static const char *const words[] = {
	"larch-invite", "larch-recovery", "larch-watch"
};
static const u_char device_id[LARCH_ID_LEN];

int
run_state(struct sshbuf *in)
{
	struct sshbuf *original = fuzz_copy(in);
	struct sshbuf *again = fuzz_buffer();
	struct larch_log_view view;
	struct larch_state state;
	uint32_t index;
	int r;

	if ((r = larch_state_get(in, &state, &view)) != 0)
		return r;
	OK(larch_state_put(again, &state, &view));
	REQUIRE(fuzz_equal(again, original));
	if (larch_supply_peek(&state.dealt, &index) != NULL)
		REQUIRE(index >= state.dealt.next &&
		    larch_supply_left(&state.dealt) != 0);
	else
		REQUIRE(larch_supply_low(&state.dealt));
	return 0;
}

void
seed_state(void)
{
	struct larch_log_view view = { .log = LOG, .pins.count = 1 };
	struct larch_state state = {
		.dealt = { .next = 3, .nbatches = 2, .batches = {
		    { .count = 50, .approved = 1 },
		    { .first = 50, .count = 50 } } }
	};
	struct sshbuf *b = fuzz_buffer();

	OK(larch_state_put(b, &state, &view));
	fuzz_seed(b);
}

int
run_handle(struct sshbuf *in)
{
	struct sshbuf *again = fuzz_buffer();
	struct larch_handle handle;

	if (larch_handle_parse(sshbuf_ptr(in), sshbuf_len(in), &handle) != 0)
		return -1;
	OK(larch_handle_put(again, &handle));
	REQUIRE(fuzz_equal(again, in));
	return 0;
}

void
seed_handle(void)
{
	struct larch_handle handle = { .home = "/home/user/.ssh/larch" };
	struct sshbuf *b = fuzz_buffer();

	OK(larch_handle_put(b, &handle));
	fuzz_seed(b);
}

int
run_code(struct sshbuf *in)
{
	struct larch_invitation invitation;
	struct larch_recovery recovery;
	struct larch_watch_code watch;
	struct larch_invitation several[3];
	char *text = fuzz_text(in);
	u_int count;

	if (larch_invitations_parse(text, several, COUNT(several), &count) == 0)
		REQUIRE(count >= 1 && count <= COUNT(several) &&
		    larch_logs_valid(&several[count - 1].logs));
	if (larch_invitation_parse(text, &invitation) == 0 &&
	    invitation.inviter != LARCH_INVITER_OLD_OWNER)
		OK(larch_invitation_format(&invitation, &text));
	else if (larch_recovery_parse(text, &recovery) == 0)
		OK(larch_recovery_format(&recovery, &text));
	else if (larch_watch_code_parse(text, &watch) == 0)
		OK(larch_watch_code_format(&watch, &text));
	else
		return -1;
	free(text);
	return 0;
}

static void
emit(void (*fn)(const char *), const struct larch_invitation *invitation,
    const struct larch_recovery *recovery)
{
	char *text;

	OK(invitation != NULL ? larch_invitation_format(invitation, &text) :
	    larch_recovery_format(recovery, &text));
	fn(text);
	free(text);
}

static void
each_code(void (*fn)(const char *))
{
	static const struct larch_logs three = { 3, {
		LOG, { "https://b", { 1 } }, { "https://c", { 2 } }
	} };
	struct larch_invitation invitation = { .logs = { 1, { LOG } } };
	struct larch_recovery recovery = { .logs = { 1, { LOG } } };
	struct larch_watch_code watch = { .logs = three };
	char *text;

	OK(larch_watch_code_format(&watch, &text));
	fn(text);
	free(text);
	emit(fn, &invitation, NULL);
	emit(fn, NULL, &recovery);
	invitation.inviter = LARCH_INVITER_OWNER;
	invitation.logs = recovery.logs = three;
	recovery.first_log[0] = 1;
	emit(fn, &invitation, NULL);
	emit(fn, NULL, &recovery);
}

void
seed_code(void)
{
	struct larch_invitation invitation = { .logs = { 1, { LOG } } };
	struct sshbuf *b = fuzz_buffer();
	char *text;

	each_code(seed_text);
	OK(larch_invitation_format(&invitation, &text));
	OK(sshbuf_putf(b, "%s\nA larch invite: %s%s", text, text, text));
	fuzz_seed(b);
	free(text);
}

/* A choice of word, then the contents, which get their checksum here. */
int
run_armored(struct sshbuf *in)
{
	const char *word = words[fuzz_byte(in) % COUNT(words)];
	struct sshbuf *b = fuzz_buffer();
	char *text;

	OK(larch_armor_encode(word, in, 0, &text));
	OK(larch_armor_decode(word, text, b));
	REQUIRE(fuzz_equal(b, in));
	b = fuzz_bytes(text, strlen(text));
	free(text);
	return run_code(b);
}

static void
seed_contents(const char *text)
{
	struct sshbuf *b = fuzz_buffer(), *contents = fuzz_buffer();
	u_char word = 0;

	while (word < COUNT(words) - 1 &&
	    strncmp(text, words[word], strlen(words[word])) != 0)
		word++;
	OK(larch_armor_decode(words[word], text, contents));
	OK(sshbuf_put_u8(b, word));
	OK(sshbuf_putb(b, contents));
	fuzz_seed(b);
}

void
seed_armored(void)
{
	each_code(seed_contents);
}

static struct larch_device *
device_here(void)
{
	static struct larch_notice notice;
	static struct larch_device d = {
		.home = ".", .dir = AT_FDCWD, .notice = &notice
	};

	notice.text[0] = '\0';
	return &d;
}

/* Read first as the whole file, then as its contents under a checksum. */
int
run_key_list(struct sshbuf *in)
{
	struct larch_keylist list;

	fuzz_write_file(LARCH_KEYLIST, in);
	larch_keylist_load(device_here(), &list);
	free(list.entries);
	OK(larch_file_write(AT_FDCWD, LARCH_KEYLIST, in));
	larch_keylist_load(device_here(), &list);
	free(list.entries);
	return list.count != 0 ? 0 : -1;
}

void
seed_key_list(void)
{
	struct larch_listed_key entry = {
		"host", "SHA256:abc", "/home/user/key"
	};
	struct sshbuf *b = fuzz_buffer();

	unlink(LARCH_KEYLIST);
	OK(larch_keylist_add(device_here(), &entry));
	OK(larch_file_read(AT_FDCWD, LARCH_KEYLIST, b));
	fuzz_seed(b);
}

/* An index, once spent, is not offered again. */
static int
spend_next(void)
{
	struct larch_record record = { 0 };
	struct larch_stub stub;
	uint32_t next;
	int fd, r;

	if ((r = larch_spent_open(AT_FDCWD, device_id, &fd,
	    &record.dealt.index)) == 0) {
		larch_stub_make(&stub, &record);
		REQUIRE(!larch_spent_on(fd, &stub));
		OK(larch_spent_add(fd, &record));
		close(fd);
		OK(larch_spent_open(AT_FDCWD, device_id, &fd, &next));
		REQUIRE(next > record.dealt.index && larch_spent_on(fd, &stub));
	}
	close(fd);
	return r;
}

int
run_journal(struct sshbuf *in)
{
	fuzz_write_file(LARCH_SPENT, in);
	return spend_next();
}

void
seed_journal(void)
{
	OK(larch_spent_create(AT_FDCWD, device_id));
	OK(spend_next());
	seed_file(LARCH_SPENT);
}

int
run_since(struct sshbuf *in)
{
	uint64_t when;

	return since_parse(fuzz_text(in), &when);
}

void
seed_since(void)
{
	seed_text("2024-02-29T12:30:45.5+01:00");
	seed_text("2024-02-29 12:30 UTC");
	seed_text("@1700000000");
	seed_text("2d3h");
}

/* A message to be signed, whose user or namespace an audit will print. */
int
run_note(struct sshbuf *in)
{
	struct larch_note note;
	char *printable;

	larch_note_describe(&note, sshbuf_ptr(in), sshbuf_len(in));
	printable = printable_copy(note.text);
	REQUIRE(printable_is(printable));
	free(printable);
	return note.kind != LARCH_NOTE_UNKNOWN ? 0 : -1;
}

void
seed_note(void)
{
	struct sshbuf *login = fuzz_buffer(), *file = fuzz_buffer();

	OK(kem_envelope_message(&fuzz_login, fuzz_split_key, login));
	fuzz_seed(login);
	OK(sshbuf_putf(file, "SSHSIG"));
	OK(sshbuf_put_cstring(file, "caf\xc3\xa9 \xe2\x80\xae"));
	fuzz_seed(file);
}
