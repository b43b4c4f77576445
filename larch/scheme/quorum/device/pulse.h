/* SPDX-License-Identifier: ISC */
/*
 * Asks one of several logs how it stands, and puts its faults into words.
 * Functions that return a fault have added it to the client's notice.
 */

#ifndef LARCH_SCHEME_QUORUM_DEVICE_PULSE_H
#define LARCH_SCHEME_QUORUM_DEVICE_PULSE_H

#include "larch/device/round.h"
#include "larch/scheme/quorum/device/health.h"

/* The pulses of all of a device's logs. Start with it zeroed, and clear it. */
struct quorum_pulses {
	uint32_t heard;		/* the logs that sent one */
	uint32_t well;		/* those of them that would sign */
	uint32_t slow;		/* those of them that lagged */
	enum quorum_fault faults[LARCH_MAX_LOGS];
	const struct larch_quorum_pulse *of[LARCH_MAX_LOGS];
	struct larch_round round;	/* whose notices explain the faults */

	struct larch_reply replies[LARCH_MAX_LOGS];
	int64_t arrived[LARCH_MAX_LOGS];
};

/* Explains a refusal of a request to sign. */
enum quorum_fault quorum_refused(struct larch_client *,
	    const struct larch_reply *);

/*
 * Asks for a pulse in the device's epoch, and judges it. Sets *heard if the
 * reply holds one. The caller clears the reply.
 */
enum quorum_fault quorum_pulse(struct larch_client *,
	    const struct larch_device *, struct larch_reply *, int *heard);

/* Asks every log. In a hurry it waits only briefly once a quorum is heard. */
void	quorum_pulses_take(struct quorum_pulses *, struct larch_device *,
	    int hurry);
void	quorum_pulses_clear(struct quorum_pulses *);

#endif /* LARCH_SCHEME_QUORUM_DEVICE_PULSE_H */
