/* SPDX-License-Identifier: ISC */
/* Fuzzes the list of people that "larchd invite --csv" reads. */

#include "includes.h"

#include "regress/fuzz/larch.h"

#include "larch/log/admin/people.h"

int
run_people(struct sshbuf *in)
{
	char label[STORE_MAX_LABEL + 1];
	const struct people_row *row;
	struct people p;
	int r = people_parse(&p, sshbuf_ptr(in), sshbuf_len(in), NULL);

	REQUIRE((r == 0) == (*p.fault == '\0'));
	for (row = p.rows; r == 0 && row != p.rows + p.count; row++) {
		REQUIRE(row->count > p.column && row->count <= p.header.count);
		/* The operator can name the account by what was stored. */
		REQUIRE(label_read(label, row->cells[p.column]) == NULL);
		OK(strcmp(label, row->cells[p.column]));
	}
	people_clear(&p);
	return r;
}

void
seed_people(void)
{
	static const char *const lists[] = {
		"name\nAnn\nBob",
		"\xef\xbb\xbfOrg;\r\n;\r\nName;E-mail\r\n\"A;\"\"B\";a@b\r\n",
		"note\tlabel\r\"x\ny\"\t Zo\xc3\xab\xc2\xa0\r"
	};
	size_t i;

	for (i = 0; i < COUNT(lists); i++)
		fuzz_seed(fuzz_bytes(lists[i], strlen(lists[i])));
}
