/* SPDX-License-Identifier: ISC */
/* One HTTPS POST to a log whose TLS key is pinned, with libcurl. */

#include "includes.h"

#include <sys/socket.h>

#include <netinet/in.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <curl/curl.h>
#include <openssl/ssl.h>
#include <sodium.h>

#include "sshbuf.h"

#include "larch/device/https.h"
#include "larch/device/memory.h"

#define PIN_PREFIX	"sha256//"
#define PIN_LEN		sodium_base64_ENCODED_LEN(LARCH_HASH_LEN, \
			    sodium_base64_VARIANT_ORIGINAL)
#define PINS_LEN	(LARCH_MAX_TLS_KEYS * (sizeof(PIN_PREFIX) + PIN_LEN))

/* libcurl wakes earlier if one of its own timers is due. */
#define POLL_MS		1000

struct https {
	CURLM *multi;			/* keeps the connection */
	CURL *curl;
	struct curl_slist *headers;
	char url[LARCH_MAX_URL + 1];
	struct https_post *post;
	enum https_result progress;	/* the result, should the post fail */

	struct https_proxy proxy;	/* with no variable if there is none */
	long log_port, proxy_port;
	long dialled;			/* the port that libcurl tried last */
};

static size_t
on_data(char *data, size_t size, size_t n, void *arg)
{
	struct sshbuf *reply = ((struct https *)arg)->post->reply;

	if (n > LARCH_MAX_REPLY - sshbuf_len(reply) ||
	    sshbuf_put(reply, data, n) != 0)
		return 0;
	return n;
}

static size_t
on_header(char *line, size_t size, size_t n, void *arg)
{
	static const char name[] = LARCH_HEAD_HEADER ":";
	const size_t skip = sizeof(name) - 1;
	struct https *h = arg;
	struct larch_head head;

	/* Headers that come before the request has left are a proxy's. */
	if (h->post->head != NULL && h->progress == HTTPS_LOST && n > skip &&
	    strncasecmp(line, name, skip) == 0) {
		larch_head_parse(&head, line + skip, n - skip);
		larch_head_keep_newer(h->post->head, &head);
	}
	return n;
}

static int
on_connected(void *arg, char *peer, char *self, int peer_port, int self_port)
{
	struct https *h = arg;

	if (h->post->before_send != NULL &&
	    h->post->before_send(h->post->arg) != 0) {
		h->progress = HTTPS_CANCELLED;
		return CURL_PREREQFUNC_ABORT;
	}
	h->progress = HTTPS_LOST;
	return CURL_PREREQFUNC_OK;
}

/* A proxy is not used for these, as it would reach its own machine. */
static int
is_loopback(const char *url)
{
	const char *host = url + strlen("https://");
	size_t len = strcspn(host, ":/");

	return strncmp(host, "[::1]", 5) == 0 ||
	    (len == 9 && strncasecmp(host, "localhost", len) == 0) ||
	    (strncmp(host, "127.", 4) == 0 &&
	    strspn(host, "0123456789.") == len);
}

/* Returns the URL's port, or 0, and writes its host and port to "address". */
static long
parse_url(const char *url, char address[LARCH_MAX_URL + 1])
{
	CURLU *u = curl_url();
	char *host = NULL, *port = NULL;
	long number = 0;

	strlcpy(address, "with a malformed address", LARCH_MAX_URL + 1);
	if (u != NULL && curl_url_set(u, CURLUPART_URL, url,
	    CURLU_DEFAULT_SCHEME | CURLU_NON_SUPPORT_SCHEME) == CURLUE_OK &&
	    curl_url_get(u, CURLUPART_HOST, &host, 0) == CURLUE_OK) {
		if (curl_url_get(u, CURLUPART_PORT, &port, 0) == CURLUE_OK)
			number = strtonum(port, 1, UINT16_MAX, NULL);
		snprintf(address, LARCH_MAX_URL + 1, "%s%s%s", host,
		    port != NULL ? ":" : "", port != NULL ? port : "");
	}
	curl_free(host);
	curl_free(port);
	curl_url_cleanup(u);
	return number;
}

/* Looks where libcurl does, in its order. */
static void
find_proxy(struct https *h)
{
	static const char *const variables[] = {
		"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", NULL
	};
	const char *const *name, *value;
	char address[LARCH_MAX_URL + 1];

	for (name = variables; *name != NULL; name++) {
		if ((value = getenv(*name)) == NULL || *value == '\0')
			continue;
		h->proxy.variable = *name;
		h->proxy_port = parse_url(value, h->proxy.address);
		if ((h->log_port = parse_url(h->url, address)) == 0)
			h->log_port = 443;
		return;
	}
}

static curl_socket_t
on_socket(void *arg, curlsocktype purpose, struct curl_sockaddr *to)
{
	struct https *h = arg;
	const void *address = &to->addr;

	if (to->family == AF_INET)
		h->dialled = ntohs(
		    ((const struct sockaddr_in *)address)->sin_port);
	else if (to->family == AF_INET6)
		h->dialled = ntohs(
		    ((const struct sockaddr_in6 *)address)->sin6_port);
	return socket(to->family, to->socktype, to->protocol);
}

/*
 * $no_proxy may have sent the post straight to the log. libcurl before 8.7
 * does not say whether it did, but the port that it dialled does.
 */
static void
blame_proxy(struct https *h, CURLcode code)
{
	struct https_post *post = h->post;
	long status = 0;

	if (h->proxy.variable == NULL || h->progress != HTTPS_UNSENT)
		return;
	curl_easy_getinfo(h->curl, CURLINFO_HTTP_CONNECTCODE, &status);
	if (status / 100 == 2 || code == CURLE_COULDNT_RESOLVE_HOST ||
	    (h->dialled == 0 && post->timed_out) ||
	    (h->dialled == h->log_port && h->log_port != h->proxy_port))
		return;
	post->proxy = &h->proxy;
	post->proxy_status = status;
}

/* libcurl copies each request, and a chunk is as secret as the log's share. */
static void *
locked_malloc(size_t size)
{
	return larch_memory_calloc(1, size);
}

static void *
locked_realloc(void *old, size_t size)
{
	void *p = realloc(old, size);

	larch_memory_lock(p, size);
	return p;
}

/*
 * These variables make libcurl or a TLS library write the connection's keys
 * or plaintext to a file, where a later thief would find the log's shares.
 */
static void
forget_debugging_variables(void)
{
	static const char *const variables[] = {
		"SSLKEYLOGFILE", "QLOGDIR", "SSLDEBUGFILE", "SSLTRACE", NULL
	};
	const char *const *name;

	for (name = variables; *name != NULL; name++)
		unsetenv(*name);
}

static int libcurl_started;

static void
start_once(void)
{
	forget_debugging_variables();
	libcurl_started = curl_global_init_mem(CURL_GLOBAL_DEFAULT,
	    locked_malloc, free, locked_realloc, strdup,
	    larch_memory_calloc) == CURLE_OK;
}

static int
start_libcurl(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	return pthread_once(&once, start_once) == 0 && libcurl_started ? 0 : -1;
}

/* OpenSSL's first context takes milliseconds to find its algorithms. */
void
https_warm_up(void)
{
	if (start_libcurl() == 0)
		SSL_CTX_free(SSL_CTX_new(TLS_client_method()));
}

#define SET(option, value) \
	(curl_easy_setopt(h->curl, CURLOPT_##option, (value)) == CURLE_OK)

struct https *
https_new(const char *url)
{
	struct https *h;

	if (start_libcurl() != 0 || (h = calloc(1, sizeof(*h))) == NULL)
		return NULL;
	strlcpy(h->url, url, sizeof(h->url));
	if (!is_loopback(url))
		find_proxy(h);
	if ((h->multi = curl_multi_init()) != NULL &&
	    (h->curl = curl_easy_init()) != NULL &&
	    SET(HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1) &&
	    SET(SSLVERSION, (long)CURL_SSLVERSION_TLSv1_3) &&
	    /* The pin replaces the certificate authorities. */
	    SET(SSL_VERIFYPEER, 0L) && SET(SSL_VERIFYHOST, 0L) &&
	    SET(CAINFO, NULL) && SET(SSL_SESSIONID_CACHE, 0L) &&
	    SET(NOSIGNAL, 1L) && (!is_loopback(url) || SET(PROXY, "")) &&
	    SET(OPENSOCKETFUNCTION, on_socket) && SET(OPENSOCKETDATA, h) &&
	    SET(WRITEFUNCTION, on_data) && SET(WRITEDATA, h) &&
	    SET(HEADERFUNCTION, on_header) && SET(HEADERDATA, h) &&
	    SET(PREREQFUNCTION, on_connected) && SET(PREREQDATA, h)) {
#if LIBCURL_VERSION_NUM >= 0x075700
		/* A time-out must not wait for a slow name server. */
		(void)SET(QUICK_EXIT, 1L);
#endif
		return h;
	}
	https_free(h);
	return NULL;
}

void
https_free(struct https *h)
{
	if (h == NULL)
		return;
	curl_easy_cleanup(h->curl);
	curl_multi_cleanup(h->multi);
	curl_slist_free_all(h->headers);
	free(h);
}

static void
format_pins(char text[PINS_LEN], const struct larch_tls_keys *pins)
{
	char pin[PIN_LEN];
	uint32_t i;

	strlcpy(text, PIN_PREFIX, PINS_LEN);
	for (i = 0; i < pins->count; i++) {
		sodium_bin2base64(pin, sizeof(pin), pins->hash[i],
		    LARCH_HASH_LEN, sodium_base64_VARIANT_ORIGINAL);
		if (i != 0)
			strlcat(text, ";" PIN_PREFIX, PINS_LEN);
		strlcat(text, pin, PINS_LEN);
	}
}

static int
set_headers(struct https *h, const struct larch_head *head)
{
	char line[sizeof(LARCH_HEAD_HEADER ": ") + LARCH_HEAD_TEXT_LEN] =
	    LARCH_HEAD_HEADER ": ";

	curl_slist_free_all(h->headers);
	/* An empty Expect saves the round trip for "100 Continue". */
	if ((h->headers = curl_slist_append(NULL, "Expect:")) == NULL ||
	    curl_slist_append(h->headers, "Accept:") == NULL ||
	    curl_slist_append(h->headers,
	    "Content-Type: application/octet-stream") == NULL)
		return 0;
	if (head != NULL && larch_head_is_set(head)) {
		larch_head_format(line + strlen(line), head);
		if (curl_slist_append(h->headers, line) == NULL)
			return 0;
	}
	return SET(HTTPHEADER, h->headers);
}

/* As curl_easy_perform(), but another thread can end it at once. */
static CURLcode
perform(struct https *h, const struct larch_cancel *cancel)
{
	struct curl_waitfd raised = {
		.fd = cancel != NULL ? cancel->pipe[0] : -1,
		.events = CURL_WAIT_POLLIN
	};
	CURLcode code = CURLE_ABORTED_BY_CALLBACK;
	const CURLMsg *done;
	int n;

	if (curl_multi_add_handle(h->multi, h->curl) != CURLM_OK)
		return CURLE_OUT_OF_MEMORY;
	while (!larch_cancel_wait(cancel, 0) &&
	    curl_multi_perform(h->multi, &n) == CURLM_OK) {
		if ((done = curl_multi_info_read(h->multi, &n)) != NULL) {
			code = done->data.result;
			break;
		}
		if (curl_multi_poll(h->multi, &raised, cancel != NULL, POLL_MS,
		    NULL) != CURLM_OK)
			break;
	}
	curl_multi_remove_handle(h->multi, h->curl);
	return code;
}

enum https_result
https_post(struct https *h, struct https_post *post)
{
	char url[LARCH_MAX_URL + 64], pins[PINS_LEN];
	long unpinned = post->pins == NULL, os_error = 0;
	CURLcode code = CURLE_FAILED_INIT;

	h->post = post;
	h->progress = HTTPS_UNSENT;
	h->dialled = 0;
	post->proxy = NULL;
	sshbuf_reset(post->reply);
	snprintf(url, sizeof(url), "%s%s", h->url, post->path);
	if (!unpinned)
		format_pins(pins, post->pins);
	if (SET(URL, url) && SET(PINNEDPUBLICKEY, unpinned ? NULL : pins) &&
	    SET(FRESH_CONNECT, unpinned) && SET(FORBID_REUSE, unpinned) &&
	    SET(TIMEOUT_MS, post->timeout_ms > 0 ? post->timeout_ms : 1) &&
	    set_headers(h, post->head) &&
	    SET(POSTFIELDSIZE, (long)sshbuf_len(post->request)) &&
	    SET(POSTFIELDS, sshbuf_ptr(post->request)))
		code = perform(h, post->cancel);
	post->timed_out = code == CURLE_OPERATION_TIMEDOUT;
	if (code == CURLE_OK) {
		curl_easy_getinfo(h->curl, CURLINFO_RESPONSE_CODE,
		    &post->status);
		return HTTPS_OK;
	}
	if (code == CURLE_COULDNT_CONNECT)
		curl_easy_getinfo(h->curl, CURLINFO_OS_ERRNO, &os_error);
	post->failure = os_error != 0 ? strerror((int)os_error) :
	    curl_easy_strerror(code);
	blame_proxy(h, code);
	return code == CURLE_SSL_PINNEDPUBKEYNOTMATCH ?
	    HTTPS_OTHER_KEY : h->progress;
}
