// Package prose fills an archive with pages of real text, without a crawl.
package prose

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/weburl"
)

// The pages belong to this many sites, and those to this many organisations.
const (
	Sites = 50
	Orgs  = 5
)

const pageBytes = 3000

// Text is real text, so that words are as frequent as in life.
type Text struct{ Titles, Paragraphs []string }

// Read takes the text of two manuals that Debian installs.
func Read() (*Text, error) {
	var p Text
	for _, site := range []string{"postgresql-doc-15", "python3.11/html"} {
		err := filepath.WalkDir("/usr/share/doc/"+site+"/", func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".html" {
				return err
			}
			body, err := os.ReadFile(path)
			page := extract.HTML(extract.Input{Body: body})
			p.Titles = append(p.Titles, page.Title)
			for _, block := range page.Blocks {
				if block.Main && len(strings.Fields(block.Text)) >= 12 && len(block.Text) < pageBytes/2 {
					p.Paragraphs = append(p.Paragraphs, block.Text)
				}
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("install postgresql-doc-15 and python3.11-doc: %w", err)
		}
	}
	return &p, nil
}

// Pick draws one.
func Pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// SiteName names a site.
func SiteName(n int) string { return fmt.Sprint("site", n%Sites) }

// OrgName names an organisation.
func OrgName(n int) string { return fmt.Sprint("org", n%Orgs) }

// Fill commits pages as a run would, unless the stores have some already. No address is requested.
// It leaves the catalog to be filled from the archive's snapshots when it is next opened.
func Fill(ctx context.Context, config app.Config, text *Text, pages int) error {
	open, address := archive.OpenPostgres, config.Archive
	if address == "" {
		open, address = archive.OpenSQLite, filepath.Join(config.DataDir, "archive.db")
	}
	arc, err := open(ctx, address)
	if err != nil {
		return err
	}
	defer arc.Close()
	if last, err := arc.Log.LastSequence(ctx); err != nil || last > 0 {
		fmt.Printf("The archive holds %d pages.\n", last)
		return err
	}
	random, size := rand.New(rand.NewPCG(1, 1)), 0
	for n := range Sites {
		home, err := weburl.Parse("https://" + SiteName(n) + ".example/")
		if err != nil {
			return err
		}
		s, err := source.New(home, source.Choices{Name: new(SiteName(n)), Org: new(OrgName(n)), Schedule: new(source.ScheduleOff)})
		if err == nil {
			err = arc.Content.SaveSnapshot(ctx, s)
		}
		if err != nil {
			return err
		}
		commit := source.Commit{Source: s.ID, Epoch: source.AnyEpoch}
		for i := range pages / Sites {
			var page strings.Builder
			for page.Len() < pageBytes {
				page.WriteString(Pick(random, text.Paragraphs) + "\n")
			}
			size += page.Len()
			key := fmt.Sprint(home, i)
			c := source.Copy{Key: key, Address: key, Revision: 1, Version: 1, Versions: 1, FileType: "html", Title: Pick(random, text.Titles)}
			commit.Writes = append(commit.Writes, source.Write{
				Copy: c, Action: source.AddVersion, Content: source.Version{Seen: time.Now(), Text: page.String()},
				Events: []event.Event{c.Event(&s, event.PageCreated, time.Now())},
			})
		}
		if err := arc.Content.Commit(ctx, commit); err != nil {
			return err
		}
	}
	fmt.Printf("Stored %d pages with %d MB of text, from %d paragraphs.\n", pages, size>>20, len(text.Paragraphs))
	return nil
}
