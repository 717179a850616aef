package cli_test

import (
	"path/filepath"
	"testing"

	"github.com/freshet/freshet/internal/cli"
)

func TestSearchCommand(t *testing.T) {
	s := newShell(t)
	site := s.crawled()
	s.contains(s.ok("search", "reading", "MONDAY"), "Hours (town)\n  "+site.URL("/hours")+"\n  ", "open on Monday")
	s.record(`{"source":"town","kind":"Page","title":"Hours"}`, "search", `"reading room"`, "--source", "town", "--rebuild")
	s.fails(cli.ExitUsage, "give a word", "search")
	s.fails(cli.ExitUsage, "no source", "search", "room", "--source", "city")
}

func TestExportCommand(t *testing.T) {
	s := newShell(t)
	site := s.crawled()
	bookmark := filepath.Join(t.TempDir(), "bookmark")
	if all := s.decode(s.ok("export", "--bookmark", bookmark)); len(all) != 3 || all[2]["kind"] != "Site" {
		t.Errorf("exported %v", all)
	}
	site.Set("/", hoursPage("Friday"))
	s.ok("crawl", "--full")
	s.record(`{"url":"`+site.URL("/")+`","sequence":"00000000000000000003","deleted":null}`, "export", "town", "--bookmark", bookmark)
	if again := s.ok("export", "--bookmark", bookmark); again != "" {
		t.Errorf("exported again: %s", again)
	}
	out := filepath.Join(t.TempDir(), "notes")
	s.fails(cli.ExitUsage, "there is no folder", "export", "--bookmark", filepath.Join(out, "bookmark"))
	s.ok("export", "--out", out, "--bookmark", filepath.Join(out, "bookmark"))
	s.fails(cli.ExitUsage, "leave out --bookmark", "export", "--format", "opml", "--bookmark", filepath.Join(out, "absent"))
	s.fails(cli.ExitUsage, "use jsonl", "export", "--format", "pdf")
	s.terminal = true
	s.fails(cli.ExitUsage, "not for a terminal", "export", "--format", "warc")
}

func TestImportBackupAndRestoreCommands(t *testing.T) {
	s := newShell(t)
	s.input = "https://example.org/\nnot an address\n"
	s.contains(s.ok("import", "-", "--org", "north"), "no web address here", "Added 1 source; 0 already there; 1 skipped.")
	s.contains(s.ok("import", "-"), "Added 0 sources; 1 already there")
	s.fails(cli.ExitUsage, "cannot read", "import", "absent.opml")

	file, other := filepath.Join(t.TempDir(), "freshet.tar.zst"), t.TempDir()
	s.contains(s.ok("backup", file), "Saved 1 source")
	s.fails(cli.ExitFailed, "already holds data", "restore", file)
	s.record(`{"sources":1,"version":"v1.2.3"}`, "restore", file, "--data", other)
	s.record(`{"name":"example.org","org":"north"}`, "source", "list", "--data", other)
}

func TestABookmarkOfAnotherLogIsRefused(t *testing.T) {
	s, dir := newShell(t), t.TempDir()
	site, backup, bookmark, restored := s.crawled(), filepath.Join(dir, "backup"), filepath.Join(dir, "bookmark"), filepath.Join(dir, "data")
	s.ok("backup", backup)
	s.ok("export", "--bookmark", bookmark+"-early")
	site.Set("/", hoursPage("Friday"))
	s.ok("crawl", "--full")
	s.ok("export", "--bookmark", bookmark)

	s.ok("restore", backup, "--data", restored)
	site.Set("/", hoursPage("Sunday"))
	s.ok("crawl", "--full", "--data", restored)
	s.fails(cli.ExitUsage, "restored or replaced", "export", "--bookmark", bookmark, "--data", restored)
	s.contains(s.ok("export", "--bookmark", bookmark+"-early", "--data", restored), "Sunday")

	// A log that was started afresh has the same sequences.
	other := filepath.Join(dir, "other")
	s.ok("crawl", site.URL("/"), "--data", other)
	for _, day := range []string{"Monday", "Tuesday", "Friday"} {
		site.Set("/", hoursPage(day))
		s.ok("crawl", "--full", "--data", other)
	}
	s.fails(cli.ExitUsage, "not the one that the bookmark was made at", "export", "--bookmark", bookmark, "--data", other)
}

func TestACursorPastTheEndOfTheLogIsRefused(t *testing.T) {
	s := newShell(t)
	s.crawled()
	for _, command := range [][]string{{"events"}, {"export"}} {
		if out := s.ok(append(command, "--json", "--after", "2")...); out != "" {
			t.Errorf("after the last event, %s prints %s", command, out)
		}
	}
	s.fails(cli.ExitUsage, "go on from 2", "events", "--after", "3")
	s.fails(cli.ExitUsage, "go on from 2", "events", "--after", "3", "--follow")
	s.fails(cli.ExitUsage, "the log ends at 2", "export", "--after", "3")
}
