/* SPDX-License-Identifier: ISC */
/* Posts JSON to a webhook, with libcurl. */

#include "includes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <curl/curl.h>

#include "xmalloc.h"

#include "larch/cli/webhook.h"
#include "larch/device/https.h"

#define SCHEME		"https://"
#define PATIENCE	30L	/* seconds */

#define SET(option, value) \
	(curl_easy_setopt(h->curl, CURLOPT_##option, (value)) == CURLE_OK)

struct webhook {
	CURL *curl;
	struct curl_slist *headers;
};

static size_t
discard(char *data, size_t size, size_t n, void *arg)
{
	return n;
}

static int
is_https(const char *url)
{
	CURLU *u = curl_url();
	int r = u != NULL && strncasecmp(url, SCHEME, strlen(SCHEME)) == 0 &&
	    curl_url_set(u, CURLUPART_URL, url, 0) == CURLUE_OK;

	curl_url_cleanup(u);
	return r;
}

struct webhook *
webhook_new(const char *url, const char *authorities,
    struct larch_notice *notice)
{
	struct webhook *h;

	https_warm_up();
	if (!is_https(url)) {
		larch_warn(notice, "The webhook must be a URL that begins with "
		    SCHEME ", as it is told where you log in.");
		return NULL;
	}
	if (authorities != NULL && access(authorities, R_OK) == -1) {
		larch_warn(notice, "Cannot read %s: %s.", authorities,
		    strerror(errno));
		return NULL;
	}
	h = xcalloc(1, sizeof(*h));
	/* An empty Expect saves the round trip for "100 Continue". */
	if ((h->curl = curl_easy_init()) != NULL &&
	    (h->headers = curl_slist_append(NULL, "Expect:")) != NULL &&
	    curl_slist_append(h->headers,
	    "Content-Type: application/json") != NULL &&
	    SET(URL, url) && SET(HTTPHEADER, h->headers) &&
	    SET(SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2) &&
	    (authorities == NULL ||
	    (SET(CAINFO, authorities) && SET(CAPATH, NULL))) &&
	    SET(TIMEOUT, PATIENCE) && SET(NOSIGNAL, 1L) &&
	    SET(WRITEFUNCTION, discard))
		return h;
	larch_warn(notice, "Cannot set up libcurl for the webhook.");
	webhook_free(h);
	return NULL;
}

int
webhook_post(struct webhook *h, const char *json, struct larch_notice *notice)
{
	CURLcode code = CURLE_FAILED_INIT;
	long status = 0;

	if (SET(POSTFIELDS, json))
		code = curl_easy_perform(h->curl);
	if (code == CURLE_PEER_FAILED_VERIFICATION)
		return larch_fail(notice, "The webhook's certificate is not "
		    "trusted, or is for another name. If it has its own "
		    "authority, give that with --ca.");
	if (code != CURLE_OK)
		return larch_fail(notice, "Cannot post to the webhook: %s.",
		    curl_easy_strerror(code));
	curl_easy_getinfo(h->curl, CURLINFO_RESPONSE_CODE, &status);
	return status / 100 == 2 ? 0 : larch_fail(notice, "The webhook "
	    "answered with status %ld.", status);
}

void
webhook_free(struct webhook *h)
{
	if (h == NULL)
		return;
	curl_easy_cleanup(h->curl);
	curl_slist_free_all(h->headers);
	free(h);
}
