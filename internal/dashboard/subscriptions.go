package dashboard

import (
	"errors"
	"strings"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/subscription"
)

const shownMatches, shownSetAside = 20, 10

func showSubscriptions(v *visit) error {
	list, err := v.user.Subscriptions.List(v.ctx, v.value("cursor"), rowsAPage)
	if err != nil {
		return err
	}
	return v.show("subscriptions", "subscriptions", v.t("Subscriptions"), struct {
		Subscriptions []subscriptions.Subscription
		Pager         pager
	}{list.Items, v.pager(list.Next)})
}

type subscriptionScreen struct {
	subscriptions.Subscription
	Matches  []events.Match
	Pager    pager
	SetAside []subscriptions.Delivery
	// Secrets are read only when they are asked for.
	Secrets *subscriptions.SubscriptionSecrets
}

// Stuck reports whether there is anything to send again.
func (s *subscriptionScreen) Stuck() bool {
	for _, d := range s.Destinations {
		if d.Status != "ok" || d.SetAside > 0 {
			return true
		}
	}
	return false
}

func showSubscription(v *visit) (err error) {
	var s subscriptionScreen
	ref := v.r.PathValue("ref")
	if s.Subscription, err = v.user.Subscriptions.Get(v.ctx, ref); err != nil {
		return err
	}
	matches, err := v.user.Subscriptions.Matches(v.ctx, ref, v.value("cursor"), shownMatches)
	if s.Matches, s.Pager = matches.Items, v.pager(matches.Next); err != nil {
		return err
	}
	setAside, err := v.user.Subscriptions.Deliveries(v.ctx, ref, subscription.SetAside, "", shownSetAside)
	if s.SetAside = setAside.Items; err != nil {
		return err
	}
	if v.value("secrets") != "" {
		secrets, err := v.user.Subscriptions.Secrets(v.ctx, ref, subscriptions.Rotation{})
		if s.Secrets = &secrets; err != nil {
			return err
		}
		if strings.HasPrefix(secrets.AtomURL, "/") {
			secrets.AtomURL = v.origin() + secrets.AtomURL
		}
	}
	return v.show("subscription", "subscriptions", s.Name, &s)
}

func (v *visit) origin() string {
	if v.secure() {
		return "https://" + v.r.Host
	}
	return "http://" + v.r.Host
}

type subscriptionForm struct {
	// Ref is "" for a subscription that does not exist yet.
	Ref, Name, Org, To, Notify, Digest string
	Backfill                           bool
	Builder                            builder
}

func (v *visit) showSubscriptionForm(form *subscriptionForm) error {
	title := v.t("New subscription")
	if form.Ref != "" {
		title = form.Name
	}
	return v.show("subscription-form", "subscriptions", title, form)
}

// showNewSubscription starts from a query, or from an attribute that was clicked.
func showNewSubscription(v *visit) error {
	text := v.value("query")
	if name := v.value("attribute"); name != "" {
		start := events.QueryNode{Op: "=", Attribute: name, Value: v.value("value")}
		if start.Value == "" {
			start.Op = "has"
		} else if event.IsPrice(name) {
			start.Op = "<="
		}
		q, err := events.BuildQuery(start)
		if text = q.Text; err != nil {
			v.refuse(err)
		}
	}
	return v.showSubscriptionForm(&subscriptionForm{Builder: v.builderFromText(text)})
}

func showEditSubscription(v *visit) error {
	s, err := v.user.Subscriptions.Get(v.ctx, v.r.PathValue("ref"))
	if err != nil {
		return err
	}
	form := &subscriptionForm{
		Ref: s.Ref, Name: s.Name, Org: s.Org, To: strings.Join(s.To, "\n"), Notify: string(s.Notify), Builder: v.builderFromText(s.Query),
	}
	if s.Digest != 0 {
		form.Digest = s.Digest.String()
	}
	return v.showSubscriptionForm(form)
}

func saveSubscription(v *visit) error {
	form := &subscriptionForm{
		Ref: v.r.PathValue("ref"), Name: v.value("name"), Org: v.value("org"), To: v.value("to"), Notify: v.value("notify"),
		Digest: v.value("digest"), Backfill: v.value("backfill") != "", Builder: v.readBuilder(),
	}
	s, err := v.save(form)
	if err != nil {
		v.refuse(err)
		return v.showSubscriptionForm(form)
	}
	if len(s.Warnings) > 0 {
		return v.redirect(subscriptionURL(s.Ref), notice{v.t("Saved, but: {}", strings.Join(s.Warnings, "; ")), true})
	}
	return v.done(subscriptionURL(s.Ref), v.t("The subscription is saved."))
}

func (v *visit) save(form *subscriptionForm) (subscriptions.Subscription, error) {
	digest, err := v.duration("digest")
	switch {
	case err != nil:
		return subscriptions.Subscription{}, err
	case form.Builder.Problem != "":
		return subscriptions.Subscription{}, source.Invalidf("%s", form.Builder.Problem)
	case digest == nil:
		digest = new(source.Duration)
	}
	settings := subscriptions.SubscriptionSettings{
		Name: &form.Name, Org: &form.Org, Query: &form.Builder.Text, To: new(lines(form.To)), Digest: digest,
		Notify: new(subscription.Notify(form.Notify)),
	}
	if form.Ref != "" {
		return v.user.Subscriptions.Edit(v.ctx, form.Ref, settings)
	}
	settings.Backfill = &form.Backfill
	return v.user.Subscriptions.Add(v.ctx, settings)
}

// report goes back to a subscription with what came of sending.
func (v *visit) report(results []subscriptions.DeliveryResult, success string) error {
	var failures []error
	for _, r := range results {
		if cause := r.Error + r.Rejection; cause != "" {
			failures = append(failures, errors.New(r.Destination+": "+cause))
		}
	}
	path := subscriptionURL(v.r.PathValue("ref"))
	if len(failures) > 0 {
		return v.redirect(path, notice{errors.Join(failures...).Error(), true})
	}
	return v.done(path, success)
}

func testSubscription(v *visit) error {
	results, err := v.user.Subscriptions.Test(v.ctx, v.r.PathValue("ref"))
	if err != nil {
		return err
	}
	return v.report(results, v.t("The sample reached every destination."))
}

func retrySubscription(v *visit) error {
	results, err := v.user.Subscriptions.Retry(v.ctx, v.r.PathValue("ref"))
	if err != nil {
		return err
	}
	sent := 0
	for _, r := range results {
		sent += r.Delivered
	}
	return v.report(results, v.t("Sent again: {}. Any others follow.", sent))
}

func pauseSubscription(v *visit) error {
	s, err := v.user.Subscriptions.Edit(v.ctx, v.r.PathValue("ref"), subscriptions.SubscriptionSettings{Paused: new(v.value("paused") == "true")})
	if err != nil {
		return err
	}
	return v.done(subscriptionURL(s.Ref), "")
}

func rotateSecrets(v *visit) error {
	ref, which := v.r.PathValue("ref"), v.value("which")
	if _, err := v.user.Subscriptions.Secrets(v.ctx, ref, subscriptions.Rotation{Secret: which == "secret", Atom: which == "atom"}); err != nil {
		return err
	}
	return v.done(subscriptionURL(ref)+"?secrets=1", v.t("It is replaced."))
}

func removeSubscription(v *visit) error {
	ref := v.r.PathValue("ref")
	if err := v.user.Subscriptions.Remove(v.ctx, ref); err != nil {
		return err
	}
	return v.done("/subscriptions", v.t("{} is removed.", ref))
}
