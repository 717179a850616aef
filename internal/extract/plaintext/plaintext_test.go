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
