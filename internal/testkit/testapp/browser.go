package testapp

import (
	"os"
	"testing"

	"github.com/freshet/freshet/internal/testkit/testserver"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

// UseBrowser restarts Freshet with the browser at a path or an address.
func (w *World) UseBrowser(location string) { w.Restart(func() { w.Config.Browser = location }) }

// ChromiumOnce is for the tests that would learn nothing from a second pass on other stores.
func ChromiumOnce(t *testing.T) string {
	if os.Getenv("FRESHET_TEST_STORES") == "servers" {
		t.Skip("TestChangeOfClassIsNoChangeOfContent covers what rendering asks of the stores")
	}
	return testserver.Chromium(t)
}

// NewWithBrowser returns a world that renders with Chromium.
func NewWithBrowser(t *testing.T, pages testsite.Pages) *World {
	chromium := ChromiumOnce(t)
	w := New(t, pages)
	w.UseBrowser(chromium)
	return w
}

// SetData sets what a script gets when it asks for /data followed by the path.
func (w *World) SetData(path, html string) {
	w.Site.Serve("/data"+path, testsite.Reply{ContentType: "text/plain", Body: html})
}
