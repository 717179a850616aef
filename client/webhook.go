package client

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	// tolerance is how far a delivery's time may be from this machine's, which bounds a replay.
	tolerance       = 5 * time.Minute
	maxWebhookBytes = 1 << 20
)

// ErrSignature is the error for a request that Freshet did not sign, or signed too long ago.
var ErrSignature = errors.New("freshet: the webhook's signature is not valid")

// VerifyWebhook checks a delivery against its subscription's secret, as Standard Webhooks prescribes, and returns
// its event. A delivery can be repeated, with the same Webhook-Id header.
func VerifyWebhook(r *http.Request, secret string) (e Event, err error) {
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxWebhookBytes))
	if err == nil {
		err = VerifySignature(r.Header, body, secret)
	}
	if err == nil {
		err = json.Unmarshal(body, &e)
	}
	return e, err
}

// VerifySignature is VerifyWebhook for a body that has been read, or that a template has made.
func VerifySignature(header http.Header, body []byte, secret string) error {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(secret), "whsec_"))
	if err != nil || len(key) == 0 {
		return errors.New("freshet: the webhook secret is empty or not in base64")
	}
	timestamp := header.Get("Webhook-Timestamp")
	if seconds, err := strconv.ParseInt(timestamp, 10, 64); err != nil || time.Since(time.Unix(seconds, 0)).Abs() > tolerance {
		return fmt.Errorf("%w: its time is missing, or more than %s from now", ErrSignature, tolerance)
	}
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(header.Get("Webhook-Id") + "." + timestamp + "."))
	mac.Write(body)
	want := "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
	// There are two signatures for a day after a secret is replaced.
	for signature := range strings.FieldsSeq(header.Get("Webhook-Signature")) {
		if hmac.Equal([]byte(signature), []byte(want)) {
			return nil
		}
	}
	return ErrSignature
}
