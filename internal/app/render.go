package app

import (
	"cmp"
	"fmt"
	"time"

	"github.com/freshet/freshet/internal/fetch/browser"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/watch/rendering/model"
	"github.com/freshet/freshet/internal/weburl"
)

// chooseRenderer finds the browser and the model. It starts neither.
func (a *App) chooseRenderer() error {
	getenv := a.config.Getenv
	location, err := browser.Locate(a.config.Browser, getenv("PATH"))
	if err != nil {
		return source.Invalidf("--browser: %w", err)
	}
	if location != "" {
		a.renderer.Browser = browser.NewPool(browser.Config{Location: location})
	}
	if address := getenv("FRESHET_AI_URL"); address != "" {
		config := model.Config{URL: address, Name: getenv("FRESHET_AI_MODEL"), Key: getenv("FRESHET_AI_KEY"), Dial: a.fetcher.Dial(false)}
		if a.renderer.Model, err = model.New(config); err != nil {
			return source.Invalidf("%w", err)
		}
	}
	return nil
}

func (a *App) closeRenderer() {
	if a.renderer.Browser != nil {
		a.renderer.Browser.Close()
	}
}

// renderingName is the value of "rendering" in records.
func renderingName(rendered bool) string {
	if rendered {
		return "browser"
	}
	return "static"
}

// explainRendering says how a page's content was read, and on what evidence; "" if it was not.
func explainRendering(s *source.Source, c *source.Copy) string {
	if c == nil || c.FileType != htmlType {
		return ""
	}
	r, how := &c.Rendering, "It is read without a browser"
	if r.Browser {
		how = "It is read in a browser"
	}
	address, _ := weburl.Parse(c.Key)
	var because string
	switch r.Basis {
	case source.ByComparison:
		return fmt.Sprintf("%s. It was read both ways at %s: %s.", how, r.Decided.Format(time.RFC3339), r.Evidence)
	case source.BySetting:
		because = "--render is always"
	case source.ByRoute:
		because = "only scripts can show a route"
	case source.Scriptless:
		because = "it runs no scripts"
	case source.ByInheritance:
		because = r.Evidence
	case source.Undecided:
		return fmt.Sprintf("%s until its next visit, as %s.", how, r.Evidence)
	}
	if because == "" && s.RenderOf(address) == source.RenderNever {
		because = "--render is never"
	}
	return how + ", as " + cmp.Or(because, "there was none at its last visit") + "."
}
