/* SPDX-License-Identifier: ISC */
/* Reads a label as it was typed or pasted. */

#include "includes.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "xmalloc.h"

#include "larch/log/admin/label.h"
#include "util/printable.h"

#define NO_BREAK_SPACE	"\xc2\xa0"

_Static_assert(STORE_MAX_LABEL == 128, "a message gives the limit");

void
label_tidy(char *text)
{
	const char *in;
	char *out = text;

	for (in = text; *in != '\0'; in++) {
		if (strncmp(in, NO_BREAK_SPACE, 2) == 0)
			in++;
		else if (*in != ' ' && *in != '\t') {
			if (out != text || (*in != '\r' && *in != '\n'))
				*out++ = *in;
			continue;
		}
		if (out != text && out[-1] != ' ')
			*out++ = ' ';
	}
	while (out != text && strchr(" \r\n", out[-1]) != NULL)
		out--;
	*out = '\0';
}

static int
looks_like_id(const char *text)
{
	size_t digits = 0;

	if (text[strspn(text, "0123456789abcdefABCDEF ")] != '\0')
		return 0;
	for (; *text != '\0'; text++)
		digits += *text != ' ';
	return digits == (size_t)2 * LARCH_ID_LEN ||
	    digits == (size_t)2 * LABEL_INVITATION_ID_LEN;
}

static const char *
fault_of(const char *text)
{
	if (*text == '\0')
		return "is empty";
	if (strlen(text) > STORE_MAX_LABEL)
		return "is longer than 128 bytes";
	if (!printable_is(text))
		return "has a line break or an invisible character, or is not "
		    "UTF-8; type it again";
	if (text[strspn(text, "0123456789")] == '\0' || looks_like_id(text))
		return "would pass for an account's number or an id; put a "
		    "word before it";
	return NULL;
}

const char *
label_read(char label[STORE_MAX_LABEL + 1], const char *text)
{
	char *copy = xstrdup(text);
	const char *fault;

	label_tidy(copy);
	fault = fault_of(copy);
	strlcpy(label, fault == NULL ? copy : "", STORE_MAX_LABEL + 1);
	free(copy);
	return fault;
}
