package export

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"strconv"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/freshet/freshet/internal/weburl"
)

// WARC writes WARC 1.1, starting with its warcinfo record. If compressed, each record is a gzip member.
//
// A body is a resource record, as a response record would need the HTTP headers, which are not kept.
// What has no body is a metadata record that holds its JSON.
func WARC(out io.Writer, compressed bool, software string, now time.Time) (Writer, error) {
	w := &warc{out: out}
	if compressed {
		w.compressor = gzip.NewWriter(out)
	}
	info := newRecordID()
	about := fmt.Sprintf("software: %s\r\nformat: WARC File Format 1.1\r\n", software)
	return func(r *Record) (err error) {
		fields := []field{{"WARC-Record-ID", newRecordID()}, {"WARC-Warcinfo-ID", info}}
		if address, err := weburl.Parse(r.URL); err == nil {
			fields = append(fields, field{"WARC-Target-URI", address.String()})
		}
		if !r.Seen.IsZero() {
			return w.record("resource", r.Seen, mediaType(r.ContentType), r.Body, fields)
		}
		record, err := json.Marshal(r)
		if err != nil {
			return err
		}
		return w.record("metadata", now, "application/json", record, fields)
	}, w.record("warcinfo", now, "application/warc-fields", []byte(about), []field{{"WARC-Record-ID", info}})
}

type warc struct {
	out        io.Writer
	compressor *gzip.Writer
}

func (w *warc) record(kind string, date time.Time, contentType string, block []byte, fields []field) error {
	sum := sha256.Sum256(block)
	digest := "sha256:" + base32.StdEncoding.EncodeToString(sum[:])
	if kind == "resource" {
		fields = append(fields, field{"WARC-Payload-Digest", digest})
	}
	var record bytes.Buffer
	record.WriteString("WARC/1.1\r\nWARC-Type: " + kind + "\r\n")
	for _, f := range append(fields, field{"WARC-Date", date.UTC().Format(time.RFC3339)}, field{"WARC-Block-Digest", digest},
		field{"Content-Type", contentType}, field{"Content-Length", strconv.Itoa(len(block))}) {
		record.WriteString(f.name + ": " + f.value + "\r\n")
	}
	record.WriteString("\r\n")
	record.Write(block)
	record.WriteString("\r\n\r\n")
	if w.compressor == nil {
		_, err := record.WriteTo(w.out)
		return err
	}
	w.compressor.Reset(w.out)
	_, err := record.WriteTo(w.compressor)
	return cmp.Or(err, w.compressor.Close())
}

// mediaType makes what a server sent fit for a header.
func mediaType(contentType string) string {
	name, parameters, _ := mime.ParseMediaType(contentType) // the name survives a bad parameter
	return cmp.Or(mime.FormatMediaType(name, parameters), "application/octet-stream")
}

// newRecordID returns a random UUID (RFC 9562, section 5.4).
func newRecordID() string {
	var id [16]byte
	rand.Read(id[:])
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return fmt.Sprintf("<urn:uuid:%x-%x-%x-%x-%x>", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}
