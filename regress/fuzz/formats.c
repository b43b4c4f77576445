/* SPDX-License-Identifier: ISC */
/* Fuzzes the files that psipk reads, and lists larch's formats too. */

#include "includes.h"

#include <sys/queue.h>

#include <stdio.h>
#include <unistd.h>

#include "regress/fuzz/formats.h"
#include "regress/fuzz/keys.h"

#include "krl.h"
#include "log.h"
#include "misc.h"
#include "servconf.h"

#include "glue/libssh/plain-key.h"
#include "glue/sshd/policy.h"
#include "glue/sshd/authkeys/keyset.h"
#include "glue/sshd/authkeys/revoked.h"
#include "glue/ssh/memory.h"
#include "glue/ssh/pins.h"

#define SCRATCH	"file"
#define PIN	"user@host"

static ServerOptions config;

void
seed_file(const char *path)
{
	struct sshbuf *b;

	OK(sshbuf_load_file(path, &b));
	fuzz_seed(b);
	sshbuf_free(b);
}

void
seed_text(const char *text)
{
	fuzz_seed(fuzz_bytes(text, strlen(text)));
}

/* The monitor calls fatal() unless it can encrypt to every key of a set. */
static void
check_set(const struct keyset *set)
{
	struct kem_sender *sender;
	const struct kem_item *items;
	size_t i, nitems;

	for (i = 0; i < set->nkeys; i++)
		REQUIRE(set->members[i].group < set->ngroups);
	REQUIRE(set->main_group < set->ngroups);
	if (set->nslots == 0)
		return;
	OK(kem_encrypt(&fuzz_login, set->keys, set->nkeys, set->nslots, NULL, 0,
	    fuzz_buffer(), &sender));
	OK(kem_sender_items(sender, &items, &nitems));
	kem_sender_free(sender);
}

static int
run_authorized(struct sshbuf *in)
{
	struct keyset *set;
	size_t nkeys;
	FILE *f;

	if (sshbuf_len(in) == 0)
		return -1;
	f = fmemopen((void *)sshbuf_ptr(in), sshbuf_len(in), "r");
	REQUIRE(f != NULL);
	set = keyset_new(&config, "host.example", "192.0.2.1");
	keyset_add_file(set, f);
	fclose(f);
	if ((nkeys = set->nkeys) != 0)
		check_set(set);
	keyset_free(set);
	return nkeys != 0 ? 0 : -1;
}

static void
seed_authorized(void)
{
	static const char *const options[] = {
		"", "restrict,pty,command=\"echo \\\"a\\\"\"",
		"from=\"*.example,!10.0.0.0/8\",expiry-time=\"29990101\"",
		"environment=\"A=b\",permitopen=\"h:22\",tunnel=\"1\"",
		"no-touch-required,verify-required,permitlisten=\"22\"",
		"cert-authority,principals=\"a,b\""
	};
	struct sshbuf *b;
	size_t i;

	for (i = 0; i < COUNT(options); i++) {
		b = fuzz_buffer();
		fuzz_put_key_line(b, options[i], fuzz_keys[i % FUZZ_NKEYS]);
		fuzz_put_key_line(b, options[i / 2], fuzz_split_key);
		fuzz_seed(b);
	}
}

/* A line's options, then its key without the base 64. */
static int
run_key_blob(struct sshbuf *in)
{
	struct sshbuf *options = fuzz_message(in), *line = fuzz_buffer();
	const u_char *type;
	size_t len;

	if (sshbuf_peek_string_direct(in, &type, &len) != 0)
		return -1;
	OK(sshbuf_putf(line, "%s %.*s ", fuzz_text(options), (int)len, type));
	OK(sshbuf_dtob64(in, line, 0));
	return run_authorized(line);
}

static void
seed_key_blob(void)
{
	struct sshbuf *b;
	int i;

	for (i = 0; i <= FUZZ_NKEYS; i++) {
		fuzz_put_message(b = fuzz_buffer(), fuzz_bytes("no-pty", 6));
		OK(sshkey_putb(i < FUZZ_NKEYS ? fuzz_keys[i] : fuzz_split_key,
		    b));
		fuzz_seed(b);
	}
}

static int
run_revoked(struct sshbuf *in)
{
	char *path = SCRATCH;
	struct revoked *rev;
	int works;

	fuzz_write_file(path, in);
	rev = revoked_load(&path, 1);
	works = revoked_has(rev, fuzz_keys[FUZZ_ED25519]) &&
	    !revoked_has(rev, fuzz_keys[FUZZ_RSA]);
	revoked_free(rev);
	return works ? 0 : -1;
}

static void
seed_revoked(void)
{
	struct sshbuf *list = fuzz_buffer(), *blob = fuzz_buffer();
	struct ssh_krl *krl = ssh_krl_init();

	OK(sshbuf_putf(list, "# a comment\n\n"));
	fuzz_put_key_line(list, "", fuzz_keys[FUZZ_ED25519]);
	fuzz_seed(list);
	OK(ssh_krl_revoke_key(krl, fuzz_keys[FUZZ_ED25519]));
	OK(ssh_krl_to_blob(krl, blob));
	ssh_krl_free(krl);
	fuzz_seed(blob);
}

/* Logs in to "host", whose one key is known. Returns the pin that bound it. */
static int
log_in(const char *name, const char *host, enum pin earned)
{
	char key[] = "SHA256:key", *keys[] = { key };
	struct pin_login login = { .host = host, .name = name, .verified = 1,
	    .shown = { keys, 1 }, .known = { keys, 1 } };
	struct pin_list lines = { 0 };
	enum pin pin;

	OK(pins_load(SCRATCH, &login, &lines));
	pin = pins_binding(&lines, &login);
	OK(pins_record(SCRATCH, &login, earned, &lines));
	pin_list_clear(&lines);
	return pin;
}

/* Whatever the file holds, a change to one pin works and spares the rest. */
static int
run_pins(struct sshbuf *in)
{
	int pin;
	u_int n;

	fuzz_write_file(SCRATCH, in);
	pin = log_in(PIN, "host", PIN_NONE);
	log_in("a@b", "b", PIN_LATE);
	REQUIRE(log_in("a@b", "b", PIN_NONE) != PIN_NONE);
	OK(pins_forget(SCRATCH, "a@b", &n));
	REQUIRE(n > 0 && log_in("a@b", "b", PIN_NONE) == PIN_NONE);
	REQUIRE(log_in(PIN, "host", PIN_NONE) == pin);
	return pin != PIN_NONE ? 0 : -1;
}

static void
seed_pins(void)
{
	seed_text("v1 other@[host]:2222 late\nv1 " PIN "\n");
	unlink(SCRATCH);
	log_in("other@host", "host", PIN_LATE);
	log_in(PIN, "host", PIN_FIRST);
	seed_file(SCRATCH);
}

/* Records a key's new fate for a host, and returns the one that it had. */
static enum psipk_fate
remember(const char *host, const char *label, enum psipk_fate fate)
{
	struct psipk_memory *m = psipk_memory_load(SCRATCH, "user", host);
	enum psipk_fate old;
	size_t age;

	old = psipk_memory_get(m, label, &age);
	psipk_memory_set(m, label, fate);
	psipk_memory_save(m, fate != FATE_WORKED);
	psipk_memory_free(m);
	return old;
}

/* Whatever the file holds, what is saved comes back and spares other hosts. */
static int
run_memory(struct sshbuf *in)
{
	enum psipk_fate found;

	fuzz_write_file(SCRATCH, in);
	found = remember("host", "key", FATE_GROUP);
	remember("host", "another", FATE_MISSED);
	remember("elsewhere", "key", FATE_WORKED);
	REQUIRE(remember("host", "key", FATE_WORKED) == FATE_GROUP);
	return found != FATE_UNKNOWN ? 0 : -1;
}

static void
seed_memory(void)
{
	unlink(SCRATCH);
	remember("host", "key", FATE_LAPSED);
	remember("host", "second", FATE_MISSED);
	remember("third", "key", FATE_WORKED);
	seed_file(SCRATCH);
}

static int
run_config(struct sshbuf *in)
{
	struct include_list includes = TAILQ_HEAD_INITIALIZER(includes);

	psipk_config_check(&config, in, &includes);
	return psipk_config_check_methods(fuzz_text(in));
}

static void
seed_config(void)
{
	seed_text("password,psipk");
	seed_text("Match User a\n\tAuthorizedKeysCommand /a %u %k\n"
	    "Match all\nPsipkAuthentication=\"yes\"\nPsipkKeysCommand none\n");
}

void
fuzz_setup(void)
{
	fuzz_keys_init();
	fuzz_server_defaults(&config);
}

/* The agent gets such a key from its clients, and must be able to shield it. */
static int
run_plain_key(struct sshbuf *in)
{
	struct sshbuf *before = fuzz_buffer(), *after = fuzz_buffer();
	struct sshkey *key;

	if (!larch_plain_is_next(in) ||
	    sshkey_private_deserialize(in, &key) != 0)
		return -1;
	REQUIRE(larch_plain_is_private(key));
	OK(sshkey_private_serialize(key, before));
	OK(sshkey_shield_private(key));
	REQUIRE(key->sk_key_handle == NULL && key->sk_application != NULL);
	OK(sshkey_private_serialize(key, after));
	REQUIRE(fuzz_equal(before, after));
	sshkey_free(key);
	return 0;
}

static void
seed_plain_key(void)
{
	struct sshbuf *b = fuzz_buffer();
	struct sshkey *key;

	OK(sshkey_from_private(fuzz_keys[FUZZ_P256], &key));
	OK(larch_plain_mark(key, "ssh:larch:name"));
	REQUIRE((key->sk_key_handle = sshbuf_from("handle", 6)) != NULL);
	OK(sshkey_private_serialize(key, b));
	fuzz_seed(b);
	sshkey_free(key);
}

const struct fuzz_mode fuzz_modes[] = {
	{ run_authorized, seed_authorized },
	{ run_key_blob, seed_key_blob },
	{ run_revoked, seed_revoked },
	{ run_pins, seed_pins },
	{ run_config, seed_config },
	{ run_state, seed_state },
	{ run_handle, seed_handle },
	{ run_code, seed_code },
	{ run_armored, seed_armored },
	{ run_key_list, seed_key_list },
	{ run_journal, seed_journal },
	{ run_since, seed_since },
	{ run_note, seed_note },
	{ run_memory, seed_memory },
	{ run_ledger, seed_ledger },
	{ run_report, seed_report },
	{ run_plain_key, seed_plain_key },
	{ run_piece, seed_piece },
	{ run_excused, seed_excused },
	{ run_relay_message, seed_relay_message },
	{ run_relay_lie, seed_relay_lie },
	{ run_quorum_message, seed_quorum_message },
	{ run_quorum_nonce, seed_quorum_nonce },
	{ NULL, NULL }
};
