package channel_test

import (
	"errors"
	"testing"

	"github.com/freshet/freshet/internal/notify/channel"
	"github.com/freshet/freshet/internal/notify/channel/channeltest"
)

func TestATemplateNeverSilencesAMatch(t *testing.T) {
	p := channeltest.Change("Kettle", "b")
	usual := p.Message().String()
	if p.Template = "{{.absent}}"; p.Message().String() != usual {
		t.Errorf("a template that says nothing gives %q", p.Message())
	}
	p.Template = "{{slice .title 0 50}}"
	channeltest.Holds(t, p.Message().String(), "The template failed", "Kettle", channeltest.Link)
	_, _, err := p.Body()
	if refusal, ok := errors.AsType[*channel.Refusal](err); !ok || refusal.Kind != channel.Rejected {
		t.Errorf("a program gets %v", err)
	}
	p.Template, p.Events, p.Total = "New:\n{{.title}}", append(p.Events, channeltest.Change("Pan", "c").Events...), 3
	channeltest.Holds(t, p.Message().String(), "3 matches for deals\n• New: Kettle\n• New: Pan\n… and 1 more")
}
