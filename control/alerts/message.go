// Package alerts sends jobs' events to webhooks, signed, and again until they arrive.
package alerts

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"sluice/control/store"
)

// maxText is within what every chat service takes in one message, in bytes.
const maxText = 2000

func sign(key, text string) []byte {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

// Some services read tags in plain text, with which a job's name could call everyone.
var (
	slackText   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	taglessText = strings.NewReplacer("<", "<\u200b")
)

// message gives the address, the headers and the body that tell a webhook of an alert.
func message(hook *store.Webhook, d *store.Delivery, now time.Time) (*url.URL, http.Header, []byte, error) {
	address, err := url.Parse(hook.URL)
	if err != nil {
		return nil, nil, nil, errors.New("the webhook's address is malformed")
	}
	type object = map[string]any
	a := d.Alert
	seconds := strconv.FormatInt(now.Unix(), 10)
	text := fmt.Sprintf("Sluice: job %q (%s), %s: %s", a.JobName, a.JobID, strings.ReplaceAll(string(a.Type), "_", " "), a.Message)
	text = strings.ToValidUTF8(text[:min(len(text), maxText)], "")
	var payload any = a
	switch hook.Format {
	case "slack":
		payload = object{"text": slackText.Replace(text), "mrkdwn": false}
	case "wecom":
		payload = object{"msgtype": "text", "text": object{"content": taglessText.Replace(text)}}
	case "dingtalk":
		millis := strconv.FormatInt(now.UnixMilli(), 10)
		query := address.Query()
		query.Set("timestamp", millis)
		query.Set("sign", base64.StdEncoding.EncodeToString(sign(hook.Secret, millis+"\n"+hook.Secret)))
		address.RawQuery = query.Encode()
		payload = object{"msgtype": "text", "text": object{"content": text}}
	case "feishu":
		signature := base64.StdEncoding.EncodeToString(sign(seconds+"\n"+hook.Secret, ""))
		payload = object{"timestamp": seconds, "sign": signature, "msg_type": "text", "content": object{"text": taglessText.Replace(text)}}
	}
	body, err := json.Marshal(payload)
	return address, http.Header{
		"Content-Type": {"application/json"}, "Sluice-Delivery": {d.ID}, "Sluice-Timestamp": {seconds},
		"Sluice-Signature": {"sha256=" + hex.EncodeToString(sign(hook.Secret, seconds+"."+string(body)))},
	}, body, err
}
