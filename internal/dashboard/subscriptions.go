package dashboard

import (
	"cmp"
	"slices"
	"strings"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/service/subscriptions"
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

// subscriptionRef prefers the identity that a screen sends back, as its name may have passed to another subscription.
func subscriptionRef(v *visit) string { return cmp.Or(v.value("id"), v.r.PathValue("ref")) }

func showSubscription(v *visit) (err error) {
	var s subscriptionScreen
	ref := subscriptionRef(v)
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

// reportDeliveries goes back to a subscription with the failures of sending, or else with a notice.
func reportDeliveries(v *visit, results []subscriptions.DeliveryResult, n notice) error {
	var failures []string
	for _, r := range results {
		if r.Problem != nil {
			failures = append(failures, r.Destination+": "+v.wording().Text(r.Problem))
		}
	}
	if len(failures) > 0 {
		n = notice{strings.Join(failures, "\n"), bad}
	}
	return toSubscription(v, "", n)
}

// toSubscription ends an action on the subscription's screen, under the name that it has now.
func toSubscription(v *visit, query string, n notice) error {
	s, err := v.user.Subscriptions.Get(v.ctx, subscriptionRef(v))
	if err != nil {
		return err
	}
	return v.redirect(subscriptionURL(s.Ref)+query, n)
}

func testSubscription(v *visit) error {
	results, err := v.user.Subscriptions.Test(v.ctx, subscriptionRef(v))
	if err != nil {
		return err
	}
	return reportDeliveries(v, results, notice{v.t("The sample reached every destination."), good})
}

func retrySubscription(v *visit) error {
	results, err := v.user.Subscriptions.Retry(v.ctx, subscriptionRef(v))
	if err != nil {
		return err
	}
	sent := 0
	for _, r := range results {
		sent += r.Delivered
	}
	s, err := v.user.Subscriptions.Get(v.ctx, subscriptionRef(v))
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(s.Destinations, func(d subscriptions.Destination) bool { return d.Status != "ok" || sent == 0 && d.Backlog > 0 }):
		return reportDeliveries(v, results, notice{v.t("Sent again: {}. A destination has yet to answer, and its matches wait.", sent), warn})
	case sent == 0:
		return reportDeliveries(v, results, notice{v.t("Nothing is left to send."), good})
	}
	return reportDeliveries(v, results, notice{v.t("Sent again: {}. Any others follow.", sent), good})
}

func pauseSubscription(v *visit) error {
	s, err := v.user.Subscriptions.Edit(v.ctx, subscriptionRef(v), subscriptions.Settings{Paused: new(v.value("paused") == "true")})
	if err != nil {
		return err
	}
	return v.done(subscriptionURL(s.Ref), "")
}

func rotateSecrets(v *visit) error {
	ref, which := subscriptionRef(v), v.value("which")
	if _, err := v.user.Subscriptions.Secrets(v.ctx, ref, subscriptions.Rotation{Secret: which == "secret", Atom: which == "atom"}); err != nil {
		return err
	}
	return toSubscription(v, "?secrets=1", notice{v.t("It is replaced."), good})
}

func removeSubscription(v *visit) error {
	s, err := v.user.Subscriptions.Get(v.ctx, subscriptionRef(v))
	if problem.Is(err, problem.NotFound) && v.referrer() != "" {
		return v.redirect("/subscriptions", notice{v.wording().Text(err), warn}) // its own screen has gone with it
	} else if err == nil {
		err = v.user.Subscriptions.Remove(v.ctx, s.Identity)
	}
	if err != nil {
		return err
	}
	return v.done("/subscriptions", v.t("{} is removed.", s.Ref))
}
