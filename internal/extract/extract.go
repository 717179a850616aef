// Package extract turns the bytes of a web page, a file or a feed into a Document: its title, text,
// links and items. It has no network or store.
package extract

import (
	"context"

	"github.com/zeebo/xxh3"

	"github.com/freshet/freshet/internal/extract/feed"
	"github.com/freshet/freshet/internal/extract/maintext"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// Version is raised whenever extraction of the same body can give another result.
const Version = 6

// Input is a body as it was fetched.
type Input struct {
	Body        []byte
	ContentType string
	// FileType chooses the format. It is a name from package filetype, such as "html" or "pdf".
	FileType string
	// AcceptFeed reads the body as a feed if it is one, whatever FileType says: servers give feeds any label.
	AcceptFeed bool
	// URL is where the body was found. Without it only absolute links are read.
	URL weburl.URL
	// Rules are the user's corrections, or nil.
	Rules *Rules
	// Shape asks for Document.Shape.
	Shape bool
	// Fitting is for the program that fits the model of main text.
	Fitting maintext.Fitting
}

// Reads reports whether Read looks into bodies of a file type.
func Reads(fileType string) bool { return fileType == source.HTMLType || formats[fileType] != nil }

// Read returns the Document in a body. It fails only when ctx ends: a file that cannot be read gives
// a Document whose Unread says why.
func Read(ctx context.Context, in Input) (*Document, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if in.AcceptFeed {
		if parsed, err := feed.Parse(in.Body, in.ContentType, in.URL); err == nil {
			return feedDocument(parsed, in.Body), nil
		}
	}
	if in.FileType == source.HTMLType {
		return HTML(in), nil
	}
	if read := formats[in.FileType]; read != nil {
		return readFile(ctx, in, read), ctx.Err()
	}
	return unread(in.Body, NotRead(in.FileType)), nil
}

func feedDocument(parsed *feed.Feed, body []byte) *Document {
	return &Document{
		Title: parsed.Title, Language: parsed.Language, Items: parsed.Items, Hubs: parsed.Hubs, Self: parsed.Self,
		Warnings: parsed.Warnings, Fingerprint: xxh3.Hash128(body).Bytes(),
		Feed: &Feed{Deleted: parsed.Deleted, TTL: parsed.TTL, Truncated: parsed.Truncated},
	}
}

func unread(body []byte, why *problem.Problem) *Document {
	why = why.Rewritten(func(text string) string { return oneLine(text, maxTitle) }) // a library's error may quote the file
	return &Document{IsFile: true, Unread: why, Fingerprint: xxh3.Hash128(body).Bytes()}
}

// NotRead is the Unread of a file whose type has no reader.
func NotRead(fileType string) *problem.Problem { return errNoReader.With(fileType) }
