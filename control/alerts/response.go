package alerts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"sluice/control/store"
	"sluice/internal/mask"
)

const (
	maxResponse = 64 << 10
	// maxReason bounds what is kept of a service's own error.
	maxReason = 300
	// maxRest bounds how long a service's Retry-After is obeyed.
	maxRest = 10 * time.Minute
)

// rateLimited is a refusal that says when to come back.
type rateLimited struct {
	error
	wait time.Duration
}

// slackError is the form of Slack's errors, such as channel_is_archived.
var slackError = regexp.MustCompile(`^[a-z_]{1,64}$`)

// checkResponse gives the service's own error. It takes only what a chat service would put there, so that a webhook is
// no way to read other pages.
func checkResponse(hook *store.Webhook, response *http.Response) error {
	// DingTalk, Feishu and WeCom refuse a message with the status 200 and a code in the body.
	var outcome struct {
		Errcode, Code int
		Errmsg, Msg   string
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxResponse))
	if hook.Format != "json" {
		_ = json.Unmarshal(body, &outcome) // Not every answer is JSON.
	}
	reason := cmp.Or(outcome.Errmsg, outcome.Msg)
	if hook.Format == "slack" && slackError.Match(body) {
		reason = string(body)
	}
	if reason != "" {
		reason = ": " + shorten(mask.Scrub(reason, secretsOf(hook, response.Request.URL)), maxReason)
	}

	if response.StatusCode >= http.StatusMultipleChoices {
		refusal := fmt.Errorf("the webhook answered %d%s", response.StatusCode, reason)
		if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16); err == nil {
			return rateLimited{error: refusal, wait: min(time.Duration(seconds)*time.Second, maxRest)}
		}
		return refusal
	}
	if code := cmp.Or(outcome.Errcode, outcome.Code); code != 0 {
		return fmt.Errorf("the webhook answered with the error code %d%s", code, reason)
	}
	return nil
}

// secretsOf lists the key of a webhook, and the parts of its address that may be tokens.
func secretsOf(hook *store.Webhook, address *url.URL) []string {
	const shortestToken = 7 // Shorter parts are words, such as "robot" and "send".
	parts := strings.Split(address.Path, "/")
	for _, values := range address.Query() {
		parts = append(parts, values...)
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return len(part) < shortestToken })

	password, _ := address.User.Password()
	return append(parts, hook.Secret, password)
}
