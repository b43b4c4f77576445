/* SPDX-License-Identifier: ISC */
/* The contents of invitations, recovery codes and watch codes. */

#include "includes.h"

#include <string.h>

#include <sodium.h>

#include "sshbuf.h"
#include "ssherr.h"

#include "larch/base/armor.h"
#include "larch/owner/code.h"
#include "larch/base/codec.h"

#define CODE_VERSION	1
#define OWNERS_VERSION	2	/* of an owner's invitation */
#define MOVED_VERSION	2	/* of a recovery code that names other logs */
#define OLD_WRAPPER_LEN	64	/* ends an owner's invitation of version 1 */
#define SCHEME		"https://"

/* No caption has this many decimal digits, and nearly every invitation does. */
#define CODE_DIGITS	20

struct code_kind {
	const char *word, *other;
	size_t group;
	void (*fields)(struct larch_codec *, void *);
};

int
larch_recovery_is_first(const struct larch_recovery *code)
{
	return code->logs.count == 1 && memcmp(code->logs.log[0].id,
	    code->first_log, sizeof(code->first_log)) == 0;
}

void
larch_token_hash(const u_char token[LARCH_TOKEN_LEN],
    u_char hash[LARCH_HASH_LEN])
{
	larch_derive(hash, LARCH_HASH_LEN, "larch-v1 token", token,
	    LARCH_TOKEN_LEN, NULL, 0);
}

void
larch_invitation_derive(u_char *out, size_t len, const char *label,
    const struct larch_invitation *inv)
{
	larch_derive(out, len, label, inv->secret, sizeof(inv->secret),
	    inv->epoch, sizeof(inv->epoch));
}

void
larch_invitation_token(u_char token[LARCH_TOKEN_LEN],
    const struct larch_invitation *inv, const u_char log[LARCH_HASH_LEN])
{
	u_char key[LARCH_HASH_LEN];

	if (inv->inviter != LARCH_INVITER_OWNER) {
		memcpy(token, inv->token, sizeof(inv->token));
		return;
	}
	larch_invitation_derive(key, sizeof(key), "larch-v2 invitation token",
	    inv);
	larch_derive(token, LARCH_TOKEN_LEN, "larch-v2 token for a log", key,
	    sizeof(key), log, LARCH_HASH_LEN);
	explicit_bzero(key, sizeof(key));
}

/* Writes "version", or reads one of at most "highest". Returns it. */
static u_char
version_field(struct larch_codec *c, u_char version, u_char highest)
{
	larch_codec_fixed(c, version);
	if (c->error == 0 && (version == 0 || version > highest))
		c->error = LARCH_E_VERSION;
	return version;
}

/* People copy these, so the address has no scheme and a one-byte length. */
static void
address_field(struct larch_codec *c, struct larch_log *log)
{
	u_char len = 0;

	if (c->writing)
		len = strlen(log->url) - strlen(SCHEME);
	else
		strlcpy(log->url, SCHEME, sizeof(log->url));
	larch_codec_fixed(c, len);
	larch_codec_require(c, len <= LARCH_MAX_URL - strlen(SCHEME));
	larch_codec_bytes(c, log->url + strlen(SCHEME), len);
	larch_codec_require(c, larch_url_valid(log->url) &&
	    strlen(log->url) == strlen(SCHEME) + len);
}

/* Version 1 of each code has one log, and no count. */
static void
one_log_fields(struct larch_codec *c, struct larch_logs *logs)
{
	if (!c->writing)
		logs->count = 1;
	larch_codec_require(c, logs->count == 1);
	address_field(c, &logs->log[0]);
	larch_codec_fixed(c, logs->log[0].id);
}

static void
logs_fields(struct larch_codec *c, struct larch_logs *logs, int with_ids)
{
	u_char i, count = logs->count;

	larch_codec_fixed(c, count);
	larch_codec_require(c, larch_logs_count_valid(count));
	if (c->error != 0)
		return;
	if (!c->writing)
		logs->count = count;
	for (i = 0; i < count; i++) {
		address_field(c, &logs->log[i]);
		if (with_ids)
			larch_codec_fixed(c, logs->log[i].id);
	}
	larch_codec_require(c, !with_ids || larch_logs_valid(logs));
}

static void
invitation_fields(struct larch_codec *c, void *arg)
{
	struct larch_invitation *inv = arg;
	u_char wrapper[OLD_WRAPPER_LEN];

	larch_codec_require(c, inv->inviter != LARCH_INVITER_OLD_OWNER);
	if (version_field(c, inv->inviter == LARCH_INVITER_OWNER ?
	    OWNERS_VERSION : CODE_VERSION, OWNERS_VERSION) == OWNERS_VERSION) {
		if (!c->writing)
			inv->inviter = LARCH_INVITER_OWNER;
		logs_fields(c, &inv->logs, 1);
		larch_codec_fixed(c, inv->secret);
		larch_codec_fixed(c, inv->epoch);
		return;
	}
	one_log_fields(c, &inv->logs);
	larch_codec_fixed(c, inv->token);
	if (!c->writing && sshbuf_len(c->buf) != 0) {
		inv->inviter = LARCH_INVITER_OLD_OWNER;
		larch_codec_fixed(c, wrapper);
		explicit_bzero(wrapper, sizeof(wrapper));
	}
}

static void
recovery_fields(struct larch_codec *c, void *arg)
{
	struct larch_recovery *code = arg;

	if (version_field(c, larch_recovery_is_first(code) ? CODE_VERSION :
	    MOVED_VERSION, MOVED_VERSION) == MOVED_VERSION) {
		/* Were it zeros, it would equal the ids that are left out. */
		larch_codec_fixed(c, code->first_log);
		larch_codec_require(c,
		    !sodium_is_zero(code->first_log, sizeof(code->first_log)));
		larch_codec_fixed(c, code->secret);
		logs_fields(c, &code->logs, 0);
		return;
	}
	one_log_fields(c, &code->logs);
	larch_codec_fixed(c, code->secret);
	if (!c->writing)
		memcpy(code->first_log, code->logs.log[0].id, LARCH_HASH_LEN);
}

static void
watch_fields(struct larch_codec *c, void *arg)
{
	struct larch_watch_code *code = arg;

	version_field(c, CODE_VERSION, CODE_VERSION);
	larch_codec_fixed(c, code->owner);
	larch_codec_fixed(c, code->seed);
	larch_codec_fixed(c, code->wrapping_secret);
	larch_codec_fixed(c, code->voucher_key);
	logs_fields(c, &code->logs, 1);
}

static const struct code_kind watch = {
	"larch-watch", "larch-recovery", 0, watch_fields
};
static const struct code_kind invitation = {
	"larch-invite", "larch-recovery", 0, invitation_fields
};
static const struct code_kind recovery = {
	"larch-recovery", "larch-invite", 5, recovery_fields
};

static int
format(const struct code_kind *kind, const void *code,
    const struct larch_logs *logs, char **textp)
{
	struct larch_codec c = LARCH_CODEC_WRITE(NULL);
	uint32_t i;
	int r;

	*textp = NULL;
	if (!larch_logs_count_valid(logs->count))
		return SSH_ERR_INVALID_ARGUMENT;
	for (i = 0; i < logs->count; i++) {
		if (!larch_url_valid(logs->log[i].url))
			return SSH_ERR_INVALID_ARGUMENT;
	}
	if ((c.buf = sshbuf_new()) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	kind->fields(&c, (void *)code);
	if ((r = larch_codec_end(&c)) == 0)
		r = larch_armor_encode(kind->word, c.buf, kind->group, textp);
	sshbuf_free(c.buf);
	return r;
}

static int
parse(const struct code_kind *kind, const char *text, void *code, size_t size)
{
	struct larch_codec c = LARCH_CODEC_READ(NULL);
	int r;

	memset(code, 0, size);
	if (strlen(text) > LARCH_MAX_CODE)
		return SSH_ERR_INVALID_FORMAT;
	if ((c.buf = sshbuf_new()) == NULL)
		return SSH_ERR_ALLOC_FAIL;
	if ((r = larch_armor_decode(kind->word, text, c.buf)) == 0) {
		kind->fields(&c, code);
		if ((r = larch_codec_end(&c)) != 0)
			explicit_bzero(code, size);
	} else if (larch_armor_decode(kind->other, text, c.buf) == 0)
		r = LARCH_E_OTHER_CODE;
	sshbuf_free(c.buf);
	return r;
}

int
larch_invitation_format(const struct larch_invitation *inv, char **textp)
{
	return format(&invitation, inv, &inv->logs, textp);
}

int
larch_recovery_format(const struct larch_recovery *code, char **textp)
{
	return format(&recovery, code, &code->logs, textp);
}

int
larch_invitation_parse(const char *text, struct larch_invitation *inv)
{
	return parse(&invitation, text, inv, sizeof(*inv));
}

int
larch_recovery_parse(const char *text, struct larch_recovery *code)
{
	return parse(&recovery, text, code, sizeof(*code));
}

int
larch_watch_code_format(const struct larch_watch_code *code, char **textp)
{
	return format(&watch, code, &code->logs, textp);
}

int
larch_watch_code_parse(const char *text, struct larch_watch_code *code)
{
	return parse(&watch, text, code, sizeof(*code));
}

/*
 * This text starts with the word, but holds no good invitation. It may be only
 * a caption. An invitation starts with the digit 0, and has many more digits.
 */
static int
is_mistyped(const char *text)
{
	size_t digits = 0;

	if ((text = larch_armor_skip(invitation.word, text)) == NULL)
		return 0;
	if (text[strspn(text, "- \t\r\n")] == '0')
		return 1;
	for (; *text != '\0'; text++)
		digits += (u_int)(*text - '0') < 10;
	return digits >= CODE_DIGITS;
}

/* Adds the invitation that is in these bytes, unless they are a caption. */
static int
parse_piece(const char *start, size_t len, struct larch_invitation *out,
    u_int max, u_int *count)
{
	char text[LARCH_MAX_CODE + 1];
	struct larch_invitation inv;
	int r;

	/* What follows an invitation is ignored, however long it is. */
	strlcpy(text, start, len < sizeof(text) ? len + 1 : sizeof(text));
	if ((r = larch_invitation_parse(text, &inv)) == 0) {
		if (*count < max)
			out[(*count)++] = inv;
		else
			r = SSH_ERR_NO_BUFFER_SPACE;
	} else if (r == LARCH_E_CHECKSUM && !is_mistyped(text))
		r = 0;
	explicit_bzero(text, sizeof(text));
	explicit_bzero(&inv, sizeof(inv));
	return r;
}

/* The word has letters that base 32 never writes, so it cannot be in a code. */
int
larch_invitations_parse(const char *text, struct larch_invitation *out,
    u_int max, u_int *count)
{
	const char *start, *next = larch_armor_find(invitation.word, text);
	struct larch_recovery code;
	int r = 0;

	*count = 0;
	if (strlen(text) > LARCH_MAX_PASTE)
		r = SSH_ERR_INVALID_FORMAT;
	else if (next == NULL) {
		r = larch_recovery_parse(text, &code) == 0 ?
		    LARCH_E_OTHER_CODE : SSH_ERR_INVALID_FORMAT;
		explicit_bzero(&code, sizeof(code));
	}
	while (r == 0 && (start = next) != NULL) {
		next = larch_armor_find(invitation.word,
		    larch_armor_skip(invitation.word, start));
		r = parse_piece(start, next == NULL ? strlen(start) :
		    (size_t)(next - start), out, max, count);
	}
	if (r == 0 && *count == 0)
		r = LARCH_E_CHECKSUM;
	if (r != 0)
		explicit_bzero(out, max * sizeof(*out));
	return r;
}
