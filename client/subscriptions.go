package client

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"time"
)

// SubscriptionSettings are what is chosen of a subscription. In a request, one that is empty is left as it is.
type SubscriptionSettings struct {
	Name  string `json:"name,omitempty"`
	Org   string `json:"org,omitempty"`
	Query string `json:"query,omitempty"`
	// To lists the destinations. The server masks their secrets.
	To       []string `json:"to,omitzero"`
	Digest   string   `json:"digest,omitempty"`
	Notify   string   `json:"notify,omitempty"`
	Backfill bool     `json:"backfill,omitempty"`
	Paused   *bool    `json:"paused,omitempty"`
}

// Subscription is a standing query, and where its matches go.
type Subscription struct {
	SubscriptionSettings
	// Ref names it in requests: NAME, or NAME@ORG.
	Ref          string        `json:"ref"`
	Destinations []Destination `json:"destinations"`
	// Warnings come with the answer to an addition or an edit.
	Warnings []string `json:"warnings,omitempty"`
}

// Destination says how one destination of a subscription is doing.
type Destination struct {
	To string `json:"to"`
	// Status is ok, failing or paused, for the Cause given.
	Status    string `json:"status"`
	Cause     string `json:"cause,omitempty"`
	Backlog   int    `json:"backlog"`
	Delivered int    `json:"delivered"`
}

func subscriptionPath(ref string) string { return "/subscriptions/" + url.PathEscape(ref) }

// Subscriptions lists them by name.
func (c *Client) Subscriptions(ctx context.Context) iter.Seq2[Subscription, error] {
	return list[Subscription](ctx, c, "/subscriptions")
}

// Subscription returns one subscription.
func (c *Client) Subscription(ctx context.Context, ref string) (Subscription, error) {
	return call[Subscription](ctx, c, http.MethodGet, subscriptionPath(ref), nil)
}

// AddSubscription makes one, which needs a name and a query.
func (c *Client) AddSubscription(ctx context.Context, settings SubscriptionSettings) (Subscription, error) {
	return call[Subscription](ctx, c, http.MethodPost, "/subscriptions", settings)
}

// EditSubscription changes the settings that are given.
func (c *Client) EditSubscription(ctx context.Context, ref string, settings SubscriptionSettings) (Subscription, error) {
	return call[Subscription](ctx, c, http.MethodPatch, subscriptionPath(ref), settings)
}

// RemoveSubscription deletes one, with whatever it had yet to send.
func (c *Client) RemoveSubscription(ctx context.Context, ref string) error {
	return c.Do(ctx, http.MethodDelete, subscriptionPath(ref), nil, nil)
}

// WebhookSecret returns the secret that VerifyWebhook takes.
func (c *Client) WebhookSecret(ctx context.Context, ref string) (string, error) {
	secrets, err := call[struct{ Secret string }](ctx, c, http.MethodGet, subscriptionPath(ref)+"/secret", nil)
	return secrets.Secret, err
}

// Match is an event that a subscription accepted, with a line for each condition that decided.
type Match struct {
	Time  time.Time `json:"time"`
	Why   []string  `json:"why"`
	Event Event     `json:"event"`
}

// Matches lists those of a subscription, the newest first.
func (c *Client) Matches(ctx context.Context, ref string) iter.Seq2[Match, error] {
	return list[Match](ctx, c, subscriptionPath(ref)+"/matches")
}
