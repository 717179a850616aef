package httpsig_test

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/freshet/freshet/internal/fetch/httpsig"
)

func TestASignatureCoversTheWholeRequest(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	der, _ := x509.MarshalPKIXPublicKey(&key.PublicKey)
	public, now, body := string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})), time.Unix(1_800_000_000, 0), []byte("{}")
	encode := base64.StdEncoding.EncodeToString
	sum := func(text string) []byte { s := sha256.Sum256([]byte(text)); return s[:] }
	sign := func(base string) string {
		signature, _ := rsa.SignPKCS1v15(nil, key, crypto.SHA256, sum(base))
		return encode(signature)
	}
	ours := httptest.NewRequest(http.MethodPost, "https://a.example/inbox?x=1", nil)
	httpsig.Sign(ours, body, "k", key, now)
	input := `("@method" "@target-uri" "content-digest");created=1800000000;keyid="https://b.example/k;1,2"`
	digest := encode(sum("{}"))
	signed := map[string]http.Header{
		"ours": ours.Header,
		"hs2019": {"Digest": {"sha-256=" + digest}, "Signature": {`keyId="k", algorithm="hs2019", created=1800000000, headers="(request-target) (created) host digest", signature="` +
			sign("(request-target): post /inbox?x=1\n(created): 1800000000\nhost: a.example\ndigest: sha-256="+digest) + `"`}},
		"RFC 9421": {"Content-Digest": {"sha-256=:" + digest + ":"}, "Signature-Input": {"sig1=" + input}, "Signature": {"sig1=:" +
			sign(fmt.Sprintf("\"@method\": POST\n\"@target-uri\": https://a.example/inbox?x=1\n\"content-digest\": sha-256=:%s:\n\"@signature-params\": %s", digest, input)) + ":"}},
		"without the digest": {"Date": {now.UTC().Format(http.TimeFormat)}, "Digest": {"SHA-256=" + digest}, "Signature": {`headers="(request-target) date",signature="` +
			sign("(request-target): post /inbox?x=1\ndate: "+now.UTC().Format(http.TimeFormat)) + `"`}},
	}
	for style, header := range signed {
		for change, apply := range map[string]func(*httpsig.Request, *time.Time){
			"none":   func(*httpsig.Request, *time.Time) {},
			"body":   func(r *httpsig.Request, _ *time.Time) { r.Body = []byte("[]") },
			"host":   func(r *httpsig.Request, _ *time.Time) { r.Host = "c.example" },
			"query":  func(r *httpsig.Request, _ *time.Time) { r.Target = "/inbox" },
			"late":   func(_ *httpsig.Request, at *time.Time) { *at = at.Add(66 * time.Minute) },
			"early":  func(_ *httpsig.Request, at *time.Time) { *at = at.Add(-61 * time.Minute) },
			"method": func(r *httpsig.Request, _ *time.Time) { r.Method = http.MethodPut },
		} {
			request, at := httpsig.Request{Method: http.MethodPost, Scheme: "https", Host: "a.example", Target: "/inbox?x=1", Header: header, Body: body}, now
			apply(&request, &at)
			signature, err := httpsig.Read(&request, at)
			if valid := err == nil && signature.MadeWith(public); valid != (change == "none" && !strings.HasPrefix(style, "without")) {
				t.Errorf("%s, with the change %s: valid is %t (%v)", style, change, valid, err)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`keyId="k",headers="(request-target) date digest",signature="AA=="`, "", "")
	f.Add(`a=:AA==:`, `a=("@method" "@target-uri" "content-digest");created=1`, "-----BEGIN PUBLIC KEY-----\nAA==\n-----END PUBLIC KEY-----\n")
	f.Fuzz(func(t *testing.T, signature, input, key string) {
		const empty = "47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="
		header := http.Header{"Signature": {signature}, "Signature-Input": {input}, "Digest": {"SHA-256=" + empty}, "Content-Digest": {"sha-256=:" + empty + ":"}}
		if s, err := httpsig.Read(&httpsig.Request{Header: header}, time.Unix(1, 0)); err == nil && s.MadeWith(key) {
			t.Error("a signature was made up")
		}
	})
}
