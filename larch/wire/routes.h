/* SPDX-License-Identifier: ISC */
/*
 * The table of routes. PROTOCOL.larch describes each.
 *
 * A row gives the route's name, its path, who signs it, and the formats of its
 * request and its reply. The route's feature defines those formats with
 * LARCH_REQUEST_FORMAT() and LARCH_REPLY_FORMAT(), and the log's handler with
 * ROUTE_HANDLER(). The programs do not link while any of the three is missing.
 * Nothing that is stored or sent depends on the order of the rows.
 */

#ifndef LARCH_WIRE_ROUTES_H
#define LARCH_WIRE_ROUTES_H

#define LARCH_ROUTES(X) \
	X(IDENTITY, "/v1/identity", NOBODY, challenge, identity) \
	X(BATCH, "/v1/batch", DEVICE, batch, empty) \
	X(CHUNK, "/v1/chunk", DEVICE, chunk, empty) \
	X(NAME, "/v1/name", DEVICE, name, empty) \
	X(SIGN, "/v1/sign", DEVICE, sign, answer) \
	X(STATUS, "/v1/status", DEVICE, empty, status) \
	X(NAMES, "/v1/names", DEVICE, empty, names) \
	X(RECORDS, "/v1/records", DEVICE, page, records_v1) \
	X(ENROLL_V2, "/v2/enroll", DEVICE, token, admission) \
	X(CONFIRM_V2, "/v2/confirm", DEVICE, confirmation, empty) \
	X(DOCUMENTS, "/v2/documents", DEVICE, offer, report) \
	X(ENTRY, "/v2/entry", DEVICE, entry, empty) \
	X(ENTRIES, "/v2/entries", DEVICE, page, entries) \
	X(DEALT_ERASE, "/v2/dealt/erase", DEVICE, empty, empty) \
	X(OWNER_DOCUMENTS, "/v2/owner/documents", OWNER, offer, report) \
	X(OWNER_INVITE_V2, "/v2/owner/invite", OWNER, invitation, expiry) \
	X(OWNER_INTRODUCE, "/v2/owner/introduce", OWNER, introduction, empty) \
	X(OWNER_ABSENCE, "/v2/owner/absence", OWNER, challenge, absence) \
	X(OWNER_DEVICES_V2, "/v2/owner/devices", OWNER, empty, roster) \
	X(PIECE, "/v2/piece", DEVICE, piece_hash, piece_download) \
	X(OWNER_PIECE, "/v2/owner/piece", OWNER, piece_hash, piece_download) \
	X(OWNER_PIECE_PUT, "/v2/owner/piece/put", OWNER, piece_upload, empty) \
	X(OWNER_PIECES_HELD, "/v2/owner/piece/held", OWNER, piece_query, \
	    pieces_held) \
	X(OWNER_ENTRIES, "/v2/owner/entries", OWNER, device_page, entries) \
	X(OWNER_ENTRY, "/v2/owner/entry", OWNER, device_entry, empty) \
	X(OWNER_REPLACE, "/v2/owner/replace", OWNER, replace, empty) \
	X(OWNER_RUN_REPLACE, "/v2/owner/run/replace", OWNER, run_replace, \
	    run_hello) \
	X(LIVE_ASK, "/v2/live/ask", DEVICE, live_ask, empty) \
	X(LIVE_OFFER, "/v2/live/offer", DEVICE, live_setup, live_offer) \
	X(LIVE_NONCE, "/v2/live/nonce", DEVICE, live_setup, live_nonce) \
	X(LIVE_SIGN, "/v2/live/sign", DEVICE, live_sign, live_answer) \
	X(RUN_BEGIN, "/v2/run/begin", DEVICE, run_begin, run_hello) \
	X(RUN_STEP, "/v2/run/step", DEVICE, run_step, run_answer) \
	X(OWNER_RUN_BEGIN, "/v2/owner/run/begin", OWNER, run_begin, run_hello) \
	X(OWNER_RUN_STEP, "/v2/owner/run/step", OWNER, run_step, run_answer) \
	X(NAMES_V2, "/v2/names", DEVICE, page, names) \
	X(RECORDS_V2, "/v2/records", DEVICE, page, records) \
	X(SEEK, "/v2/seek", DEVICE, seek, bearings) \
	X(OWNER_SEEK, "/v2/owner/seek", OWNER, device_seek, bearings) \
	X(QUORUM_PULSE, "/v2/quorum/pulse", DEVICE, quorum_id, quorum_pulse) \
	X(QUORUM_NONCE, "/v2/quorum/nonce", DEVICE, quorum_want, quorum_nonce) \
	X(QUORUM_SIGN, "/v2/quorum/sign", DEVICE, quorum_sign, quorum_answer) \
	X(QUORUM_DROP, "/v2/quorum/drop", DEVICE, quorum_id, empty) \
	X(OWNER_NAMES_V2, "/v2/owner/names", OWNER, device_page, names) \
	X(OWNER_RECORDS_V2, "/v2/owner/records", OWNER, device_page, records)

#endif /* LARCH_WIRE_ROUTES_H */
