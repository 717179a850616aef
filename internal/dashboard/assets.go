package dashboard

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"sync"
)

//go:embed templates static locales
var files embed.FS

// assets serves the style sheet and the scripts. Their addresses change with them, so browsers keep them for good.
type assets struct{ version func() string }

func newAssets() *assets {
	return &assets{version: sync.OnceValue(func() string {
		sum := sha256.New()
		names, _ := fs.Glob(files, "static/*") // embedded files cannot fail
		for _, name := range names {
			data, _ := files.ReadFile(name)
			sum.Write(data)
		}
		return fmt.Sprintf("%.6x", sum.Sum(nil))
	})}
}

func (a *assets) path(name string) string { return "/static/" + name + "?v=" + a.version() }

func (a *assets) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Get("v") == a.version() {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, files, "static/"+r.PathValue("file"))
}
