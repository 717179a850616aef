package dashboard

import (
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet/freshet/internal/event"
	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/subscription"
)

type subscriptionForm struct {
	// Ref and Identity are "" for a subscription that does not exist yet.
	Ref, Identity                 string
	Name, Org, To, Notify, Digest string
	Template, Quiet, Timezone     string
	Backfill                      bool
	Builder                       builder
	// Was holds the fields as they were stored when the form was drawn.
	Was  string
	Orgs []string
	// Discards counts the unsent matches that saving would drop, which is asked about first.
	Discards int
}

// fields gives the form's plain fields by their names.
func (f *subscriptionForm) fields() map[string]*string {
	return map[string]*string{
		"name": &f.Name, "org": &f.Org, "to": &f.To, "notify": &f.Notify, "digest": &f.Digest,
		"template": &f.Template, "quiet": &f.Quiet, "timezone": &f.Timezone,
	}
}

func subscriptionFormOf(v *visit, s *subscriptions.Subscription) *subscriptionForm {
	form := &subscriptionForm{
		Ref: s.Ref, Identity: s.Identity, Name: s.Name, Org: s.Org, To: strings.Join(s.To, "\n"), Notify: string(s.Notify),
		Template: s.Template, Quiet: s.Quiet, Timezone: s.Timezone, Builder: builderFromText(v, s.Query),
	}
	if s.Digest != 0 {
		form.Digest = s.Digest.String()
	}
	was := url.Values{"query": {s.Query}}
	for name, value := range form.fields() {
		was.Set(name, *value)
	}
	form.Was = was.Encode()
	return form
}

// rebase keeps what the user has changed since the form was drawn, and takes the rest from the subscription as it is now.
func (f *subscriptionForm) rebase(now *subscriptionForm) {
	was, _ := url.ParseQuery(f.Was)
	f.Ref, f.Identity, f.Was = now.Ref, now.Identity, now.Was
	if len(was) == 0 {
		return
	}
	to, current := mergeLines(lines(was.Get("to")), lines(f.To), lines(now.To)), now.fields()
	for name, value := range f.fields() {
		if plain(*value) == plain(was.Get(name)) {
			*value = *current[name]
		}
	}
	if f.To = strings.Join(to, "\n"); f.Builder.Problem == "" && f.Builder.Text == was.Get("query") {
		f.Builder = now.Builder
	}
}

// mergeLines carries over to the typed lines what was added to a list, or removed from it, elsewhere.
func mergeLines(was, typed, now []string) []string {
	merged := slices.DeleteFunc(typed, func(line string) bool { return slices.Contains(was, line) && !slices.Contains(now, line) })
	for _, line := range now {
		if !slices.Contains(was, line) && !slices.Contains(merged, line) {
			merged = append(merged, line)
		}
	}
	return merged
}

// organisations lists those that have a source or a token.
func organisations(v *visit) (orgs []string, err error) {
	if own := v.user.Caller.Org; own != "" {
		return []string{own}, nil
	}
	standings, err := v.user.Sources.Summaries(v.ctx, "")
	if err != nil {
		return nil, err
	}
	for _, s := range standings {
		orgs = append(orgs, s.Org)
	}
	tokens, err := v.user.Accounts.Tokens(v.ctx)
	for _, token := range tokens {
		orgs = append(orgs, token.Org)
	}
	slices.Sort(orgs)
	return slices.DeleteFunc(slices.Compact(orgs), func(org string) bool { return org == "" }), err
}

func showSubscriptionForm(v *visit, form *subscriptionForm) (err error) {
	if form.Orgs, err = organisations(v); err != nil {
		return err
	}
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
	return showSubscriptionForm(v, &subscriptionForm{Builder: builderFromText(v, text)})
}

func showEditSubscription(v *visit) error {
	s, err := v.user.Subscriptions.Get(v.ctx, subscriptionRef(v))
	if err != nil {
		return err
	}
	return showSubscriptionForm(v, subscriptionFormOf(v, &s))
}

func saveSubscription(v *visit) error {
	form := &subscriptionForm{Was: v.value("was"), Backfill: v.value("backfill") != "", Builder: readBuilder(v)}
	for name, value := range form.fields() {
		*value = plain(v.value(name))
	}
	s, err := saveForm(v, form)
	if discard, asks := errors.AsType[*subscriptions.DiscardError](err); asks {
		form.Discards = discard.Matches
		return showSubscriptionForm(v, form)
	} else if err != nil {
		v.refuse(err)
		return showSubscriptionForm(v, form)
	}
	preview, err := v.user.Events.Preview(v.ctx, s.Query, s.Org)
	if err != nil {
		v.Log.Warn("a saved query could not be previewed", "error", err)
	}
	var doubts []string
	for _, doubt := range slices.Concat(s.Problems, preview.Problems) {
		doubts = append(doubts, v.wording().Text(doubt))
	}
	if len(doubts) > 0 {
		return v.redirect(subscriptionURL(s.Ref), notice{v.t("Saved, but: {}", strings.Join(doubts, "\n")), warn})
	}
	return v.done(subscriptionURL(s.Ref), v.t("The subscription is saved."))
}

func saveForm(v *visit, form *subscriptionForm) (s subscriptions.Subscription, err error) {
	if v.r.PathValue("ref") != "" {
		if s, err = v.user.Subscriptions.Get(v.ctx, subscriptionRef(v)); err != nil {
			return s, err
		}
		form.rebase(subscriptionFormOf(v, &s))
	}
	orgs, err := organisations(v)
	switch {
	case err != nil:
		return s, err
	case form.Builder.Problem != "":
		return s, source.Invalidf("%s", form.Builder.Problem)
	case form.Org != "" && form.Org != s.Org && v.user.Caller.Sees(form.Org) && !slices.Contains(orgs, form.Org):
		return s, source.Invalidf("%s", v.t("No source or token belongs to the organisation “{}”, so nothing would match.", form.Org))
	}
	settings := subscriptions.Settings{
		Name: &form.Name, Org: &form.Org, Query: &form.Builder.Text, To: new(lines(form.To)), Digest: new(source.Duration),
		Notify: new(subscription.Notify(form.Notify)), Template: &form.Template, Quiet: &form.Quiet, Timezone: &form.Timezone,
	}
	if form.Digest != "" {
		if err := settings.Digest.UnmarshalText([]byte(form.Digest)); err != nil {
			return s, problem.In("digest", err)
		}
	}
	if form.Ref == "" {
		settings.Backfill = &form.Backfill
		return v.user.Subscriptions.Add(v.ctx, settings)
	}
	agreed, _ := strconv.Atoi(v.value("discards"))
	settings.MayDiscard = &agreed
	return v.user.Subscriptions.Edit(v.ctx, s.Identity, settings)
}
