/* SPDX-License-Identifier: ISC */
/* A real device and a real log in one process, with an account in use. */

#ifndef REGRESS_FUZZ_LARCH_H
#define REGRESS_FUZZ_LARCH_H

#include "regress/fuzz/fuzz.h"

#include "larch/owner/code.h"
#include "larch/base/helper.h"
#include "larch/device/device.h"
#include "larch/log/service/service.h"

#define FUZZ_APPLICATION	LARCH_APPLICATION_PREFIX "host"
#define FUZZ_START		1800000000	/* on both clocks */

/* larch-log.c */

extern struct service log_service;
extern struct store log_store;
extern u_char log_token[LARCH_TOKEN_LEN];	/* of the last invitation */

void	log_setup(void);
void	log_invite(struct larch_invitation *);
void	log_save(void);
void	log_restore(void);

/*
 * An input names a route by its path and a NUL, so that it means the same
 * when routes come and go. Reading gives LARCH_NROUTES for any other text.
 */
enum larch_route fuzz_route(struct sshbuf *);
void	fuzz_put_route(struct sshbuf *, const char *path);

/* A request is a route, the minutes since the last one, and a body. */
enum larch_error log_handle(struct sshbuf *request, struct sshbuf *reply);

/* larch-live.c */

void	live_setup(void);

/* Does the work of the log's thread that makes keys, if there is any. */
void	live_answer_ask(const u_char signer[LARCH_ID_LEN]);

/* larch-net.c */

/*
 * The device's posts go to the log and are recorded, unless there are replies
 * to play. A reply is an https_result, an HTTP status / 100, and a body.
 */
extern struct sshbuf *net_requests, *net_replies;
void	net_start(struct sshbuf *replies);

/* larch-device.c */

void	device_setup(void);
void	device_restore(void);

/* Runs a command, by its number, on the device as it was after setup. */
#define DEVICE_LOGIN	2
extern const u_char device_ncommands;
int	device_command(u_char);

/* Records a command's honest exchange with the log as it was after setup. */
void	device_record(u_char);

/* larch-helper.c */

/* Gives the device a plain key, which signs live. */
int	helper_add_key(struct larch_device *);

/* What ssh sends to the helper for a login, and the helper's work on it. */
struct sshbuf *helper_request(u_char operation);
int	helper_process(struct sshbuf *request, struct larch_notice *);

/* log-http.c */

int	run_http(struct sshbuf *);
void	seed_http(void);

/* log-proxy.c */

int	run_proxy(struct sshbuf *);
void	seed_proxy(void);

/* log-people.c */

int	run_people(struct sshbuf *);
void	seed_people(void);

#endif /* REGRESS_FUZZ_LARCH_H */
