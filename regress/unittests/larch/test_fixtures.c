/* SPDX-License-Identifier: ISC */
/*
 * Opens what version 1 stored: one device's folder, key, recovery code and
 * invitations. Never make these files anew; a new version adds its own.
 */

#include "includes.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "test_helper.h"

#include "sshbuf.h"
#include "ssherr.h"
#include "sshkey.h"

#include "larch/device/keylist.h"
#include "larch/device/file.h"
#include "larch/device/handle.h"
#include "larch/scheme/dealt/device/spent.h"
#include "larch/scheme/dealt/ecdsa.h"
#include "larch/owner/owner.h"
#include "larch/scheme/device.h"
#include "tests.h"

#define URL	"https://127.0.0.1:24871"

static const char *const files[] = {
	LARCH_STATE, LARCH_SPENT, LARCH_ADDRESS, LARCH_KEYLIST
};
static struct larch_device device;

struct sshbuf *
load(const char *name)
{
	struct sshbuf *b;

	ASSERT_INT_EQ(sshbuf_load_file(test_data_file(name), &b), 0);
	return b;
}

static char *
load_text(const char *name)
{
	struct sshbuf *b = load(name);
	char *text = sshbuf_dup_string(b);

	sshbuf_free(b);
	return text;
}

/* git does not keep a file private, so work on a copy. */
static void
copy_file(int dir, const char *name)
{
	struct sshbuf *b = load(name);
	int fd = openat(dir, name, O_WRONLY | O_CREAT, 0600);

	ASSERT_SIZE_T_EQ(write(fd, sshbuf_ptr(b), sshbuf_len(b)),
	    sshbuf_len(b));
	close(fd);
	sshbuf_free(b);
}

static void
test_folder(void)
{
	struct larch_state *s = &device.state;
	struct sshbuf *b = sshbuf_new();
	struct larch_keylist keys;

	TEST_START("fixture: the device's folder");
	ASSERT_INT_EQ(larch_device_load(&device, LARCH_STATE), 0);
	ASSERT_STRING_EQ(device.links[0].view.log.url, URL);
	ASSERT_U32_EQ(larch_supply_left(&s->dealt), 97);
	ASSERT_U32_EQ(larch_supply_pending(&s->dealt)->count, 7);
	ASSERT_U64_EQ(device.links[0].view.chain.count, 3);
	larch_keylist_load(&device, &keys);
	ASSERT_U32_EQ(keys.count, 1);
	ASSERT_STRING_EQ(keys.entries[0].name, "prod");
	free(keys.entries);
	ASSERT_INT_EQ(larch_file_read(device.dir, LARCH_ADDRESS, b), 0);
	ASSERT_INT_EQ(sshbuf_cmp(b, 0, URL, strlen(URL)), 0);
	TEST_DONE();

	TEST_START("half a slot in the counter is a spent index");
	ASSERT_INT_EQ(ftruncate(device.spent,
	    lseek(device.spent, 1, SEEK_END)), 0);
	ASSERT_INT_EQ(larch_device_load(&device, LARCH_STATE), 0);
	ASSERT_U32_EQ(larch_supply_left(&s->dealt), 96);
	sshbuf_free(b);
	TEST_DONE();
}

static void
test_key(void)
{
	struct sshbuf *file = load("id_prod"), *blob = sshbuf_new();
	struct larch_handle handle;
	struct sshkey *key;
	u_char point[LARCH_POINT_LEN], *p;
	size_t len;

	TEST_START("fixture: the key handle");
	ASSERT_INT_EQ(sshkey_parse_private_fileblob(file, "", &key, NULL), 0);
	ASSERT_U8_EQ(key->sk_flags, 0);
	p = sshbuf_mutable_ptr(key->sk_key_handle);
	len = sshbuf_len(key->sk_key_handle);
	ASSERT_INT_EQ(larch_handle_parse(p, len, &handle), 0);
	ASSERT_SAME(handle.device, device.state.enrolment.device);
	ASSERT_INT_EQ(larch_ecdsa_public(point, device.state.share,
	    handle.y), 0);
	ASSERT_INT_EQ(sshkey_putb(key, blob), 0);
	ASSERT_INT_EQ(sshbuf_find(blob, 0, point, sizeof(point), NULL), 0);
	p[4 + strlen("larch-key") + 3] = 2;
	ASSERT_INT_EQ(larch_handle_parse(p, len, &handle),
	    LARCH_E_VERSION);
	sshkey_free(key);
	sshbuf_free(file);
	sshbuf_free(blob);
	TEST_DONE();
}

static void
test_codes(void)
{
	struct larch_recovery code;
	struct larch_invitation inv;
	char *text;

	TEST_START("fixture: the recovery code and both invitations");
	ASSERT_INT_EQ(larch_recovery_parse(text = load_text("recovery-code"),
	    &code), 0);
	free(text);
	ASSERT_SAME(code.logs.log[0], device.links[0].view.log);
	ASSERT_INT_EQ(larch_invitation_parse(text = load_text("invitation"),
	    &inv), 0);
	free(text);
	ASSERT_SAME(inv.logs.log[0], code.logs.log[0]);
	ASSERT_INT_EQ(inv.inviter, LARCH_INVITER_OPERATOR);
	ASSERT_INT_EQ(larch_invitation_parse(
	    text = load_text("owner-invitation"), &inv), 0);
	free(text);
	ASSERT_SAME(inv.logs.log[0], code.logs.log[0]);
	ASSERT_INT_EQ(inv.inviter, LARCH_INVITER_OLD_OWNER);
	TEST_DONE();
}

void
fixture_tests(void)
{
	static struct larch_notice notice;
	char home[] = "/tmp/larch.XXXXXX";
	size_t i, n = sizeof(files) / sizeof(*files);
	int dir;

	ASSERT_PTR_NE(mkdtemp(home), NULL);
	ASSERT_INT_NE(dir = open(home, O_RDONLY), -1);
	for (i = 0; i < n; i++)
		copy_file(dir, files[i]);
	setenv("LARCH_HOME", home, 1);
	ASSERT_INT_EQ(larch_device_init(&device, larch_device_schemes,
	    NULL, &notice), 0);
	test_folder();
	test_key();
	test_codes();
	larch_device_close(&device);
	for (i = 0; i < n; i++)
		unlinkat(dir, files[i], 0);
	close(dir);
	rmdir(home);
}
