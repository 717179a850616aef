package htmldoc

import (
	"bytes"
	"encoding/hex"
)

// IsProtectedEmailLink reports whether an href is Cloudflare's stand-in for a mail address, not a link.
func IsProtectedEmailLink(href []byte) bool {
	return bytes.Contains(href, []byte("/cdn-cgi/l/email-protection"))
}

// ProtectedEmail returns the mail address that Cloudflare has hidden in the element, or nil. The
// address stands for the element's content. Its code differs in every response.
func (d *Doc) ProtectedEmail(n Node) []byte {
	code, found := d.RawAttr(n, "data-cfemail")
	if !found {
		href, _ := d.RawAttr(n, "href")
		if !IsProtectedEmailLink(href) || !bytes.HasPrefix(bytes.TrimSpace(d.RawText(n)), []byte("[email")) {
			return nil
		}
		_, code, _ = bytes.Cut(href, []byte("#"))
	}
	// The first byte is a key, and each of the others is XORed with it.
	coded, err := hex.AppendDecode(nil, code)
	if err != nil || len(coded) < 2 {
		return nil
	}
	for i := range coded[1:] {
		coded[i+1] ^= coded[0]
	}
	return bytes.ToValidUTF8(coded[1:], nil)
}
