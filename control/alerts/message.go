// Package alerts sends jobs' events to webhooks and by e-mail. It groups and paces them, and retries until they arrive.
package alerts

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"sluice/control/store"
)

func sign(key, text string) []byte {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

// Some services interpret tags in plain text, so an unescaped job name could mention everyone.
var (
	slackText   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	taglessText = strings.NewReplacer("<", "<\u200b")
)

// newRequest builds the signed request that tells a webhook of alerts.
func newRequest(ctx context.Context, hook *store.Webhook, deliveries []*store.Delivery, now time.Time) (*http.Request, error) {
	address, err := url.Parse(hook.URL)
	if err != nil {
		return nil, errMalformedAddress
	}
	if hook.Format == "dingtalk" {
		signForDingTalk(address, hook.Secret, now)
	}

	seconds := strconv.FormatInt(now.Unix(), 10)
	body, err := json.Marshal(payload(hook, deliveries, seconds))
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, errMalformedAddress
	}

	signature := hex.EncodeToString(sign(hook.Secret, seconds+"."+string(body)))
	request.Header = http.Header{
		"Content-Type":     {"application/json"},
		"Sluice-Delivery":  {deliveries[0].ID},
		"Sluice-Timestamp": {seconds},
		"Sluice-Signature": {"sha256=" + signature},
	}
	request.Close = true
	return request, nil
}

var errMalformedAddress = errors.New("the webhook's address is malformed")

// payload returns the body that the webhook's service expects. seconds is the Unix time of sending.
func payload(hook *store.Webhook, deliveries []*store.Delivery, seconds string) any {
	type object = map[string]any
	text := chatText(deliveries)
	switch hook.Format {
	case "slack":
		return object{"text": slackText.Replace(text), "mrkdwn": false}
	case "wecom":
		return object{"msgtype": "text", "text": object{"content": taglessText.Replace(text)}}
	case "dingtalk":
		return object{"msgtype": "text", "text": object{"content": text}}
	case "feishu":
		return object{
			"timestamp": seconds,
			"sign":      base64.StdEncoding.EncodeToString(sign(seconds+"\n"+hook.Secret, "")),
			"msg_type":  "text",
			"content":   object{"text": taglessText.Replace(text)},
		}
	}
	return deliveries[0].Alert
}

// signForDingTalk adds the signature to the address, where DingTalk looks for it.
func signForDingTalk(address *url.URL, secret string, now time.Time) {
	millis := strconv.FormatInt(now.UnixMilli(), 10)
	query := address.Query()
	query.Set("timestamp", millis)
	query.Set("sign", base64.StdEncoding.EncodeToString(sign(secret, millis+"\n"+secret)))
	address.RawQuery = query.Encode()
}
