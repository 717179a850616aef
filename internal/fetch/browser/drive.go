package browser

import (
	"cmp"
	"context"
	_ "embed"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// The part of the window that the picture of a failed step shows, and its quality.
const pictureHeight, pictureQuality = 900, 50

//go:embed step.js
var stepScript string

// Script is a list of steps, with where they start.
type Script struct {
	// Page is opened first, unless the steps start by going elsewhere. Its Response may be nil.
	Page
	Steps   source.Steps
	Cookies []source.Cookie
}

// Outcome is where steps have led. After a failure, only Sent, Withheld and Picture are set.
type Outcome struct {
	Document
	URL     weburl.URL
	Status  int
	Cookies []source.Cookie
	// Sent is true if the site has been asked something since a password, or else the last value, was filled in.
	Sent bool
	// StillAsks is true if the field into which a password went is on the page.
	StillAsks bool
	// Withheld names a host that was refused what was filled in.
	Withheld string
	// Picture is a JPEG of the page, with its fields covered. It is taken after a failure, or a Sent.
	Picture []byte
}

// Drive takes steps in a tab of their own, which starts with no cookies but the script's.
func (s *Session) Drive(ctx context.Context, script Script) (outcome Outcome, err error) {
	script.Patience = cmp.Or(script.Patience, defaultPatience)
	if script.Steps[0].Verb == source.Goto {
		script.Response = nil
	}
	t, err := s.pool.acquire(ctx, s.pool.Session(s.fetcher))
	if err != nil {
		return outcome, err
	}
	defer s.pool.release(t, false)
	w := &walk{places: script.Steps.Addresses(script.URL)}
	err = t.with(ctx, script.Page, w, func(l *load) error {
		d := &driver{load: l, frame: cdp.FrameID(t.target.TargetID)}
		err := d.run(&script, &outcome)
		if outcome.Sent, outcome.Withheld = w.report(); err != nil || outcome.Sent {
			outcome.Picture = d.picture()
		}
		return err
	})
	return outcome, err
}

// driver takes the steps of one script.
type driver struct {
	*load
	frame cdp.FrameID
	// password selects the field that has taken one.
	password string
}

func (d *driver) run(script *Script, outcome *Outcome) error {
	if err := d.setCookies(script.Cookies); err != nil {
		return err
	}
	if script.Steps[0].Verb != source.Goto {
		if err := d.visit(script.URL); err != nil {
			return err
		}
	}
	lostBefore := len(d.failures())
	for i, step := range script.Steps {
		isLastFill := !slices.ContainsFunc(script.Steps[i+1:], func(s source.Step) bool { return s.Verb == source.Fill })
		if err := d.take(step, isLastFill); err != nil {
			return ErrStep.With(i+1, step.String(), d.walk.explain(err))
		}
	}
	if script.Steps[len(script.Steps)-1].Verb == source.Fill {
		if err := d.rest(); err != nil {
			return err
		}
	}
	// What a click was to bring would otherwise seem to have gone from the page.
	for _, loss := range d.failures()[lostBefore:] {
		if loss.Passing && SameSite(loss.URL, script.URL) {
			return d.walk.explain(loss.Err)
		}
	}
	return d.read(outcome)
}

func (d *driver) take(step source.Step, isLastFill bool) error {
	if pause, timed := step.Pause(); timed {
		return cmp.Or(clock.System{}.Sleep(d.ctx, pause), d.rest())
	}
	switch {
	case step.Verb == source.Goto:
		address, err := d.page.URL.Resolve(step.Target)
		if err != nil {
			return err
		}
		return d.visit(address)
	case step.Verb == source.Scroll && step.Target == source.PageEnd:
		_, err := d.do(source.PageEnd, step)
		return cmp.Or(err, d.rest())
	}
	found, err := d.await(step)
	if err != nil || found.State != stateDone && found.State != statePassword {
		if step.Optional && found.State != stateInvalid {
			return err
		}
		return cmp.Or(err, found.problem(step))
	}
	if step.Verb == source.Fill {
		if found.State == statePassword {
			d.password = step.Target
		}
		d.walk.fill(step.Value, isLastFill || found.State == statePassword)
	}
	return d.act(step)
}

func (d *driver) act(step source.Step) error {
	result, err := d.do(string(step.Verb), step)
	switch {
	case err != nil:
		return err
	case result.State == statePoint:
		for _, kind := range []input.DispatchMouseEventType{"mousePressed", "mouseReleased"} {
			err = cmp.Or(err, d.call(input.DispatchMouseEvent.Method, input.DispatchMouseEventParams{Type: kind, X: result.X, Y: result.Y, Button: "left", ClickCount: 1}, nil))
		}
	case result.State == stateDisabled && step.Optional:
	case result.State != stateDone && result.State != statePassword:
		return result.problem(step)
	}
	if err != nil || step.Verb == source.Fill {
		return err
	}
	return d.rest()
}

// await waits for a step's element. Only a wait step has the page's whole time, as the page is at rest already.
func (d *driver) await(step source.Step) (result stepResult, err error) {
	patience := min(d.page.Patience, d.page.Timeout)
	if step.Optional {
		patience = quietPeriod
	} else if step.Verb == source.Wait {
		patience = d.page.Timeout
	}
	for deadline := time.Now().Add(patience); ; {
		// An error may only mean that the page is being replaced.
		result, err = d.do(string(source.Wait), step)
		if err == nil && result.State != stateMissing && result.State != stateHidden || time.Now().After(deadline) {
			return result, err
		}
		if err := (clock.System{}).Sleep(d.ctx, pollInterval); err != nil {
			return result, err
		}
	}
}

func (d *driver) call(method string, params, result any) error {
	ctx, cancel := context.WithTimeout(d.ctx, d.page.Timeout)
	defer cancel()
	return d.tab.target.Call(ctx, method, params, result)
}

// do runs step.js.
func (d *driver) do(verb string, step source.Step) (result stepResult, err error) {
	argument := struct {
		Verb     string   `json:"verb"`
		Selector string   `json:"selector"`
		Value    string   `json:"value"`
		Origins  []string `json:"origins"`
	}{verb, step.Target, step.Value, d.walk.origins()}
	ctx, cancel := context.WithTimeout(d.ctx, d.page.Timeout)
	defer cancel()
	err = d.tab.run(ctx, d.frame, stepScript, []any{argument}, &result)
	return result, err
}

func (d *driver) visit(address weburl.URL) error {
	ctx, cancel := context.WithTimeout(d.ctx, maxWallTime) // each request has a timeout of its own
	defer cancel()
	bare := strings.TrimSuffix(address.Origin()+address.RequestURI()+"#"+address.Fragment(), "#")
	opened, err := cdp.Call(ctx, d.tab.target, page.Navigate, page.NavigateParams{URL: bare})
	if err == nil && opened.ErrorText != "" {
		return cmp.Or[error](d.walk.takeFailure(), errNotOpened.With(opened.ErrorText))
	}
	return cmp.Or(err, d.rest())
}

// rest waits for all that the last action has set off.
func (d *driver) rest() error {
	d.expect("", false)
	_, err := d.settle(d.frame)
	return cmp.Or(d.walk.takeFailure(), err)
}

func (d *driver) read(outcome *Outcome) error {
	document, err := d.snapshot(d.frame)
	if err != nil {
		return err
	}
	outcome.Document = *document
	outcome.URL, outcome.Status = d.walk.place()
	if d.password != "" {
		field, err := d.do(string(source.Wait), source.Step{Target: d.password})
		if outcome.StillAsks = field.State == statePassword; err != nil {
			return err
		}
	}
	var held struct {
		Cookies []wireCookie `json:"cookies"`
	}
	err = d.call("Network.getAllCookies", cdp.Empty{}, &held)
	for _, c := range held.Cookies {
		cookie := source.Cookie{Domain: c.Domain, Path: c.Path, Name: c.Name, Value: c.Value, Secure: c.Secure, HTTPOnly: c.HTTPOnly}
		if c.Expires > 0 {
			cookie.Expires = time.Unix(int64(c.Expires), 0).UTC()
		}
		outcome.Cookies = append(outcome.Cookies, cookie)
	}
	return err
}

// wireCookie has the fields of DevTools' cookies that all versions of Chromium agree on.
type wireCookie struct {
	Name     string  `json:"name"`
	Value    string  `json:"value"`
	Domain   string  `json:"domain"`
	Path     string  `json:"path"`
	Secure   bool    `json:"secure"`
	HTTPOnly bool    `json:"httpOnly"`
	Expires  float64 `json:"expires,omitempty"`
}

func (d *driver) setCookies(cookies []source.Cookie) error {
	for _, c := range cookies {
		wire := wireCookie{Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Secure: c.Secure, HTTPOnly: c.HTTPOnly}
		if !c.Expires.IsZero() {
			wire.Expires = float64(c.Expires.Unix())
		}
		// A cookie that the browser will not take is one that the site cannot count on.
		if err := d.call(network.SetCookie.Method, wire, nil); err != nil && d.ctx.Err() != nil {
			return err
		}
	}
	return nil
}

// picture is nil if the page does not answer.
func (d *driver) picture() []byte {
	d.page.Timeout = min(d.page.Timeout, 5*answerTimeout)
	if address, _ := d.walk.place(); address.IsZero() {
		return nil
	} else if _, err := d.do("cover", source.Step{}); err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(d.ctx, d.page.Timeout)
	defer cancel()

	// In a window of the usual height, a dialog stands where a person would see it.
	if d.tab.resize(ctx, pictureHeight) != nil {
		return nil
	}
	shot, err := cdp.Call(ctx, d.tab.target, page.CaptureScreenshot, page.CaptureScreenshotParams{Format: "jpeg", Quality: new(int64(pictureQuality))})
	if err != nil {
		return nil
	}
	return shot.Data
}
