package api

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/service/events"
	"github.com/freshet/freshet/internal/service/subscriptions"
	"github.com/freshet/freshet/internal/subscription"
)

type (
	oneSubscription = reply[subscriptions.Subscription]
	deliveryResults = reply[service.Listing[subscriptions.DeliveryResult]]
)

// subscriptionEdit is the body that adds or changes a subscription.
type subscriptionEdit subscriptions.Settings

// UnmarshalJSON also takes a whole record as it was read. Null restores a default.
func (e *subscriptionEdit) UnmarshalJSON(data []byte) error {
	nulls, err := decodeEdit[subscriptions.Subscription](data, (*subscriptions.Settings)(e))
	(*subscriptions.Settings)(e).Unset(nulls...)
	return err
}

type templatePreview struct {
	Template string `json:"template"`
	Name     string `json:"name,omitempty" doc:"The subscription's name."`
}

type rotation struct {
	Secret *bool `json:"secret,omitempty" doc:"Default: true, unless atom is."`
	Atom   bool  `json:"atom,omitempty"`
}

func subscriptionRoutes(r router) {
	handle(r, route{id: "list-subscriptions", pattern: "GET /subscriptions", summary: "List the subscriptions, by name"},
		func(ctx context.Context, a *app.App, in *Part) (*reply[service.Listing[subscriptions.Subscription]], error) {
			return replying(a.Subscriptions.List(ctx, in.Cursor, in.Limit))
		})
	handle(r, route{id: "add-subscription", pattern: "POST /subscriptions", summary: "Add a subscription", status: http.StatusCreated},
		func(ctx context.Context, a *app.App, in *reply[subscriptionEdit]) (*created[subscriptions.Subscription], error) {
			s, err := a.Subscriptions.Add(ctx, subscriptions.Settings(in.Body))
			return &created[subscriptions.Subscription]{prefix + "/subscriptions/" + url.PathEscape(s.Ref), s}, err
		})
	handle(r, route{id: "get-subscription", pattern: "GET /subscriptions/{name}", summary: "Show a subscription and how its destinations do"},
		func(ctx context.Context, a *app.App, in *Named) (*oneSubscription, error) {
			return replying(a.Subscriptions.Get(ctx, in.Name))
		})
	handle(r, route{id: "edit-subscription", pattern: "PATCH /subscriptions/{name}", summary: "Change, pause or resume a subscription"},
		func(ctx context.Context, a *app.App, in *struct {
			Named
			Body subscriptionEdit
		}) (*oneSubscription, error) {
			return replying(a.Subscriptions.Edit(ctx, in.Name, subscriptions.Settings(in.Body)))
		})
	handle(r, route{id: "remove-subscription", pattern: "DELETE /subscriptions/{name}", summary: "Remove a subscription"},
		func(ctx context.Context, a *app.App, in *Named) (*nothing, error) {
			return nil, a.Subscriptions.Remove(ctx, in.Name)
		})
	handle(r, route{id: "get-secrets", pattern: "GET /subscriptions/{name}/secret", summary: "The signing secret and the Atom address"},
		func(ctx context.Context, a *app.App, in *Named) (*reply[subscriptions.SubscriptionSecrets], error) {
			return replying(a.Subscriptions.Secrets(ctx, in.Name, subscriptions.Rotation{}))
		})
	handle(r, route{id: "rotate-secrets", pattern: "POST /subscriptions/{name}/secret", summary: "Replace the signing secret, or the secrets named"},
		func(ctx context.Context, a *app.App, in *struct {
			Named
			Body *rotation
		}) (*reply[subscriptions.SubscriptionSecrets], error) {
			asked := cmp.Or(in.Body, &rotation{})
			return replying(a.Subscriptions.Secrets(ctx, in.Name, subscriptions.Rotation{Secret: *cmp.Or(asked.Secret, new(!asked.Atom)), Atom: asked.Atom}))
		})
	handle(r, route{id: "preview-template", pattern: "POST /templates/preview", summary: "Show what a template makes of the sample event"},
		func(ctx context.Context, a *app.App, in *reply[templatePreview]) (*reply[subscriptions.Wording], error) {
			return replying(a.Subscriptions.PreviewTemplate(ctx, in.Body.Name, in.Body.Template))
		})
	deliveryRoutes(r)
	telegramRoutes(r)
}

func deliveryRoutes(r router) {
	handle(r, route{id: "list-matches", pattern: "GET /subscriptions/{name}/matches", summary: "What matched and why, the newest first"},
		func(ctx context.Context, a *app.App, in *struct {
			Named
			Part
		}) (*reply[service.Listing[events.Match]], error) {
			return replying(a.Subscriptions.Matches(ctx, in.Name, in.Cursor, in.Limit))
		})
	handle(r, route{id: "list-deliveries", pattern: "GET /subscriptions/{name}/deliveries", summary: "List deliveries, the newest first"},
		func(ctx context.Context, a *app.App, in *struct {
			Named
			Part
			State string `query:"state"`
		}) (*reply[service.Listing[subscriptions.Delivery]], error) {
			return replying(a.Subscriptions.Deliveries(ctx, in.Name, subscription.State(in.State), in.Cursor, in.Limit))
		})
	handle(r, route{id: "test-subscription", pattern: "POST /subscriptions/{name}/test", summary: "Send a sample to each destination"},
		func(ctx context.Context, a *app.App, in *Named) (*deliveryResults, error) {
			return whole(a.Subscriptions.Test(ctx, in.Name))
		})
	handle(r, route{id: "retry-subscription", pattern: "POST /subscriptions/{name}/retry", summary: "Send again what failed or was set aside"},
		func(ctx context.Context, a *app.App, in *Named) (*deliveryResults, error) {
			return whole(a.Subscriptions.Retry(ctx, in.Name))
		})
}

func telegramRoutes(r router) {
	handle(r, route{id: "link-telegram", pattern: "POST /telegram/links", summary: "Make a one-time code that links a chat", status: http.StatusCreated},
		func(ctx context.Context, a *app.App, in *OfOrg) (*reply[subscriptions.TelegramLink], error) {
			return replying(a.Subscriptions.LinkTelegram(ctx, in.Org))
		})
	handle(r, route{id: "list-telegram-chats", pattern: "GET /telegram/chats", summary: "List the linked chats"},
		func(ctx context.Context, a *app.App, in *Part) (*reply[service.Listing[subscription.Chat]], error) {
			chats, err := a.Subscriptions.TelegramChats(ctx)
			return partOf(*in, chats, err, func(c subscription.Chat) string { return fmt.Sprint(c.ID) })
		})
	handle(r, route{id: "unlink-telegram", pattern: "DELETE /telegram/chats/{chat}", summary: "Unlink a chat"},
		func(ctx context.Context, a *app.App, in *struct {
			Chat int64 `path:"chat"`
		}) (*nothing, error) {
			return nil, a.Subscriptions.UnlinkTelegram(ctx, in.Chat)
		})
}

// atom serves a subscription's feed to whoever knows its address.
func (s *server) atom(w http.ResponseWriter, r *http.Request) {
	feed, err := s.app.Subscriptions.Atom(r.Context(), r.PathValue("token"), "http://"+r.Host)
	if err != nil {
		writeProblem(w, s.problemOf(r.Context(), err))
		return
	}
	w.Header().Set("Content-Type", subscriptions.AtomContentType)
	w.Header().Set("ETag", fmt.Sprintf(`"%.16x"`, sha256.Sum256(feed)))
	if links := s.app.Subscriptions.AtomLinks(r.PathValue("token")); links != "" {
		w.Header().Set("Link", links)
	}
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("X-Robots-Tag", "noindex")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(feed))
}
