/* SPDX-License-Identifier: ISC */
/* Calls ssh-larch-helper's parser without starting a process. */

int	helper_main(int, char **);
#define main helper_main
/* NOLINTNEXTLINE(bugprone-suspicious-include) */
#include "larch/frontend/ssh-larch-helper.c"

#include "regress/fuzz/larch.h"

#include "larch/device/entries.h"
#include "larch/device/handle.h"
#include "larch/scheme/device.h"

/* These two read files, and an input must not choose which. */
int
larch_plain_files_list(struct sshbuf *result, struct larch_notice *notice)
{
	return -1;
}

int
larch_plain_files_open(struct sshbuf *result, const char *path,
    const u_char *point, size_t point_len, const u_char *passphrase,
    size_t passphrase_len, struct larch_notice *notice)
{
	return -1;
}

static struct larch_handle plain = { .type = LARCH_KEY_ECDSA };

int
helper_add_key(struct larch_device *d)
{
	struct larch_key_entry entry = { LARCH_KEY_ECDSA, .name = "host" };

	OK(larch_device_load(d, LARCH_STATE));
	OK(larch_key_entry_draw(&entry, plain.y, d->state.share));
	OK(larch_entries_add(d, &entry));
	return larch_entries_send(d);
}

struct sshbuf *
helper_request(u_char operation)
{
	struct sshbuf *b = fuzz_buffer(), *blob = fuzz_buffer();
	struct larch_handle handle = { .y = { 1 } };
	struct larch_notice notice = { "" };
	struct larch_device d;

	if (operation == LARCH_HELPER_SIGN_PLAIN ||
	    operation == LARCH_HELPER_SIGN_DIGEST)
		handle = plain;
	OK(larch_device_init(&d, larch_device_schemes, NULL, &notice));
	OK(larch_device_load(&d, LARCH_STATE));
	memcpy(handle.device, d.state.enrolment.device, sizeof(handle.device));
	larch_device_close(&d);
	OK(larch_handle_put(blob, &handle));

	OK(sshbuf_put_u8(b, LARCH_HELPER_VERSION));
	OK(sshbuf_put_u8(b, operation));
	OK(sshbuf_put_cstring(b, FUZZ_APPLICATION));
	OK(sshbuf_put_stringb(b, blob));
	if (operation == LARCH_HELPER_SIGN_DIGEST)
		OK(sshbuf_put_cstring(b, "0123456789abcdef0123456789abcdefx"));
	else
		OK(sshbuf_put_string(b, "SSHSIG\0\0\0\4file", 14));
	return b;
}

int
helper_process(struct sshbuf *request, struct larch_notice *notice)
{
	return process(request, fuzz_buffer(), notice);
}
