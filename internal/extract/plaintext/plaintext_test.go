package plaintext

import (
	"testing"

	"github.com/freshet/freshet/internal/extract/file"
	"github.com/freshet/freshet/internal/extract/file/filetest"
)

func TestLinesWhateverEndsThem(t *testing.T) {
	for _, text := range []string{"# Café\n\nOpen  daily\n", "# Café\r\nOpen daily \r\n\r\n", "# Cafe\u0301\r\tOpen daily"} {
		var w file.Writer
		if filetest.Want(t, &w, ReadMarkdown(text, &w), "# Café", "Open daily"); w.Title != "Café" {
			t.Errorf("the title is %q", w.Title)
		}
	}
}

func TestYAMLShowsItsNestingAndNotItsIndents(t *testing.T) {
	for _, text := range []string{
		"hosts:\n- name: a\n  tls:\n    on: true\n# note\n  port: 1\ndebug: false\n",
		"hosts:\r\n    - name: a\r\n      tls:\r\n          on: true\r\n\r\n   # note\r\n      port: 1\r\ndebug: false",
	} {
		var w file.Writer
		filetest.Want(t, &w, ReadYAML(text, &w), "hosts:", "· - name: a", "· tls:", "· · on: true", "# note", "· port: 1", "debug: false")
	}
}
