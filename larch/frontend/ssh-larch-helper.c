/* SPDX-License-Identifier: ISC */
/* Answers one request from ssh, ssh-agent or ssh-keygen: see helper.h. */

#include "includes.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "atomicio.h"
#include "log.h"
#include "misc.h"
#include "platform.h"
#include "sshbuf.h"
#include "ssherr.h"

#include "larch/device/https.h"
#include "larch/device/login.h"
#include "larch/device/memory.h"
#include "larch/base/helper.h"
#include "larch/frontend/plain-files.h"
#include "larch/scheme/device.h"
#include "larch/scheme/quorum/device/detach.h"

#define MAX_REQUEST	(1024 * 1024)
#define BAD_REQUEST	"cannot read a request; only ssh should run this"
#define SK_TYPE		"sk-ecdsa-sha2-nistp256@openssh.com"
#define PLAIN_TYPE	"ecdsa-sha2-nistp256"
#define MAX_PROGRAM	256

static struct sshbuf *
new_buffer(void)
{
	struct sshbuf *b;

	if ((b = sshbuf_new()) == NULL)
		fatal_f("sshbuf_new failed");
	return b;
}

static void
read_request(struct sshbuf *request)
{
	u_char prefix[4], *p;
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	uint32_t len;
	size_t got;

	/* ssh starts us ahead of time, and may then not need us. */
	if (poll(&input, 1, 0) == 0)
		https_warm_up();
	if ((got = atomicio(read, STDIN_FILENO, prefix, 4)) == 0)
		_exit(0);
	if (got != 4 || (len = PEEK_U32(prefix)) > MAX_REQUEST ||
	    sshbuf_reserve(request, len, &p) != 0)
		fatal(BAD_REQUEST);
	larch_memory_lock(p, len);
	if (atomicio(read, STDIN_FILENO, p, len) != len)
		fatal(BAD_REQUEST);
}

static void
write_reply(int ok, const char *notice, const struct sshbuf *result)
{
	struct sshbuf *reply = new_buffer();
	int r;

	if ((r = sshbuf_put_u32(reply, 0)) != 0 ||
	    (r = sshbuf_put_u8(reply, LARCH_HELPER_VERSION)) != 0 ||
	    (r = sshbuf_put_u8(reply, ok)) != 0 ||
	    (r = sshbuf_put_cstring(reply, notice)) != 0 ||
	    (r = sshbuf_putb(reply, result)) != 0 ||
	    (r = sshbuf_poke_u32(reply, 0, sshbuf_len(reply) - 4)) != 0)
		fatal_fr(r, "compose");
	/* If ssh has gone, there is nobody to tell. */
	atomicio(vwrite, STDOUT_FILENO, sshbuf_mutable_ptr(reply),
	    sshbuf_len(reply));
	sshbuf_free(reply);
}

/* RFC 5656 has the format, and PROTOCOL.u2f what an sk key adds. */
static void
put_signature(struct sshbuf *result, const struct larch_signature *sig, int sk)
{
	struct sshbuf *blob = new_buffer(), *rs = new_buffer();
	int r;

	if ((r = sshbuf_put_bignum2_bytes(rs, sig->r, sizeof(sig->r))) != 0 ||
	    (r = sshbuf_put_bignum2_bytes(rs, sig->s, sizeof(sig->s))) != 0 ||
	    (r = sshbuf_put_cstring(blob, sk ? SK_TYPE : PLAIN_TYPE)) != 0 ||
	    (r = sshbuf_put_stringb(blob, rs)) != 0 ||
	    (sk && (r = sshbuf_put_u8(blob, LARCH_SK_FLAGS)) != 0) ||
	    (sk && (r = sshbuf_put_u32(blob, LARCH_SK_COUNTER)) != 0) ||
	    (r = sshbuf_put_stringb(result, blob)) != 0)
		fatal_fr(r, "compose");
	sshbuf_free(blob);
	sshbuf_free(rs);
}

static int
sign_digest(struct sshbuf *result, struct larch_signature *sig,
    const struct larch_split_key *key, const u_char *message, size_t len,
    struct larch_notice *notice)
{
	char program[MAX_PROGRAM + 1] = "";

	if (len < LARCH_HASH_LEN)
		return larch_fail(notice, "A digest must have %d bytes.",
		    LARCH_HASH_LEN);
	len -= LARCH_HASH_LEN;
	memcpy(program, message + LARCH_HASH_LEN,
	    len < MAX_PROGRAM ? len : MAX_PROGRAM);
	if (larch_login_digest(larch_device_schemes, sig, key, message, program,
	    notice) != 0)
		return -1;
	if (sshbuf_put_string(result, sig, sizeof(*sig)) != 0)
		fatal_f("compose");
	return 0;
}

static int
process(struct sshbuf *request, struct sshbuf *result,
    struct larch_notice *notice)
{
	struct larch_split_key key;
	struct larch_signature sig;
	const u_char *message;
	char *application = NULL;
	u_char version, operation;
	uint32_t left;
	size_t len;
	int r;

	if (sshbuf_get_u8(request, &version) != 0 ||
	    version != LARCH_HELPER_VERSION ||
	    sshbuf_get_u8(request, &operation) != 0 ||
	    sshbuf_get_cstring(request, &application, NULL) != 0 ||
	    sshbuf_get_string_direct(request, &key.handle,
	    &key.handle_len) != 0 ||
	    sshbuf_get_string_direct(request, &message, &len) != 0 ||
	    sshbuf_len(request) != 0)
		operation = 0;
	key.application = application;
	switch (operation) {
	case LARCH_HELPER_SIGN:
		if ((r = larch_login(larch_device_schemes, &sig, &key, message,
		    len, notice)) == 0)
			put_signature(result, &sig, 1);
		break;
	case LARCH_HELPER_SIGN_PLAIN:
		if ((r = larch_login_plain(larch_device_schemes, &sig, &key,
		    message, len, notice)) == 0)
			put_signature(result, &sig, 0);
		break;
	case LARCH_HELPER_SIGN_DIGEST:
		r = sign_digest(result, &sig, &key, message, len, notice);
		break;
	case LARCH_HELPER_SHARES:
		if ((r = larch_logins_left(larch_device_schemes, &left, &key,
		    notice)) == 0 &&
		    sshbuf_put_u32(result, left) != 0)
			fatal_f("compose");
		break;
	case LARCH_HELPER_LIST_PLAIN:
		r = larch_plain_files_list(result, notice);
		break;
	case LARCH_HELPER_OPEN_PLAIN:
		r = larch_plain_files_open(result, application, key.handle,
		    key.handle_len, message, len, notice);
		break;
	default:
		r = larch_fail(notice, "ssh-larch-helper did not understand "
		    "the request. Restart ssh-agent if you have upgraded.");
	}
	explicit_bzero(&sig, sizeof(sig));
	free(application);
	return r;
}

int
main(int argc, char **argv)
{
	struct sshbuf *request, *result;
	struct larch_notice notice = { "" };
	int ok;

	/* A PKCS#11 host may leave files open, or standard error closed. */
	sanitise_stdfd();
	closefrom(STDERR_FILENO + 1);
	log_init("ssh-larch-helper", SYSLOG_LEVEL_ERROR, SYSLOG_FACILITY_AUTH,
	    1);
	platform_disable_tracing(0);
	signal(SIGPIPE, SIG_IGN);
	if (argc == 3 && strcmp(argv[1], LARCH_UPKEEP_OPTION) == 0)
		return larch_quorum_detached(larch_device_schemes, argv[2]);
	request = new_buffer();
	result = new_buffer();
	read_request(request);
	ok = process(request, result, &notice) == 0;
	write_reply(ok, notice.text, result);
	sshbuf_free(request);
	sshbuf_free(result);
	/* ssh waits for us: skip the libraries' clean-up. */
	_exit(0);
}
