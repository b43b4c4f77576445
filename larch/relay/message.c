/* SPDX-License-Identifier: ISC */
/* The formats of the messages between a carrier and a log. */

#include "includes.h"

#include "sshbuf.h"

#include "larch/relay/message.h"

/* Or else a liar's long messages would get the receiving log blamed. */
_Static_assert(RUN_MAX_OPENED + RUN_MAX_DEALERS * RUN_MAX_LETTER + 4096 <=
    LARCH_MAX_LARGE_REQUEST, "the largest step fits into a request");

static void
code_buffer(struct larch_codec *c, struct sshbuf **b, uint32_t max)
{
	uint32_t len = c->writing && *b != NULL ? sshbuf_len(*b) : 0;
	u_char *p;

	larch_codec_range(c, &len, 0, max);
	if (c->error != 0)
		return;
	if (c->writing)
		c->error = sshbuf_putb(c->buf, *b);
	else if (len > sshbuf_len(c->buf))
		c->error = SSH_ERR_MESSAGE_INCOMPLETE;
	else if ((*b = sshbuf_new()) == NULL)
		c->error = SSH_ERR_ALLOC_FAIL;
	else if ((c->error = sshbuf_reserve(*b, len, &p)) == 0)
		larch_codec_bytes(c, p, len);
}

static void
code_mail(struct larch_codec *c, struct run_mail *m)
{
	struct run_letter *l;
	uint32_t i;

	larch_codec_range(c, &m->count, 0, RUN_MAX_PARTIES);
	for (i = 0; i < m->count && c->error == 0; i++) {
		l = &m->letters[i];
		larch_codec_u32(c, &l->round);
		larch_codec_range(c, &l->from, 0, RUN_MAX_PARTIES - 1);
		larch_codec_range(c, &l->to, 0, RUN_MAX_PARTIES - 1);
		code_buffer(c, &l->sealed, RUN_MAX_LETTER);
	}
}

static void
begin_request(struct larch_codec *c, struct larch_request *req)
{
	run_description_code(c, &larch_run_begin_of(req)->description);
}

LARCH_REQUEST_FORMAT(run_begin) = { begin_request, NULL };

static void
replace_request(struct larch_codec *c, struct larch_request *req)
{
	struct larch_run_begin *begin = larch_run_begin_of(req);

	begin_request(c, req);
	larch_codec_require(c, begin->description.kind == RUN_DEAL);
	larch_codec_shift(c, &begin->shift);
}

LARCH_REQUEST_FORMAT(run_replace) = { replace_request, NULL };

static void
hello_reply(struct larch_codec *c, struct larch_reply *rep)
{
	larch_codec_fixed(c, larch_run_hello_of(rep)->hello);
}

LARCH_REPLY_FORMAT(run_hello) = { hello_reply, NULL };

static void
step_request(struct larch_codec *c, struct larch_request *req)
{
	struct run_input *in = &larch_run_step_of(req)->input;

	larch_codec_range(c, &in->round, 0, RUN_MAX_ROUND);
	larch_codec_range(c, &in->nhellos, 0, RUN_MAX_PARTIES);
	larch_codec_bytes(c, in->hellos, in->nhellos * sizeof(in->hellos[0]));
	code_mail(c, &in->mail);
	code_buffer(c, &in->opened, RUN_MAX_OPENED);
}

static void
step_release(struct larch_request *req)
{
	struct run_input *in = &larch_run_step_of(req)->input;

	run_mail_clear(&in->mail);
	sshbuf_free(in->opened);
}

LARCH_REQUEST_FORMAT(run_step) = { step_request, step_release };

static void
answer_reply(struct larch_codec *c, struct larch_reply *rep)
{
	struct larch_run_answer *a = larch_run_answer_of(rep);

	code_mail(c, &a->output.mail);
	code_buffer(c, &a->output.part, RUN_MAX_PART);
	larch_codec_range(c, &a->finished, 0, 1);
	if (a->finished) {
		larch_codec_fixed(c, a->result);
		larch_codec_fixed(c, a->acknowledgement);
	}
}

static void
answer_release(struct larch_reply *rep)
{
	run_output_clear(&larch_run_answer_of(rep)->output);
}

LARCH_REPLY_FORMAT(run_answer) = { answer_reply, answer_release };
