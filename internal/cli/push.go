package cli

import "github.com/freshet/freshet/internal/service/sources"

// push prints whether a source is pushed or polled, and why.
func (c *console) push(p *sources.Push) {
	if p == nil {
		return
	}
	c.field("in force", p.InForce+": "+p.Reason)
	if p.Protocol != "" {
		c.field(string(p.Protocol), p.Topic+" at "+p.Hub)
	}
	if !p.LeaseUntil.IsZero() {
		c.field("lease until", timeText(p.LeaseUntil))
	}
	if !p.LastPush.IsZero() {
		c.field("last push", timeText(p.LastPush))
	}
}
