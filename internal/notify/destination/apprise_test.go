package destination_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/notify/channel/channeltest"
	"github.com/freshet/freshet/internal/notify/destination"
)

func TestApprisesSpellingsAreTaken(t *testing.T) {
	for typed, want := range map[string]string{
		"tgram://bot1:hunter2/-100/?topic=7&format=html":     "tgram://1:hunter2/-100:7",
		"discord://bot@123456789012345678/hunter2?avatar=no": "discord://discord.com/api/webhooks/123456789012345678/hunter2",
		"slack://T1/B1/hunter2/#general":                     "slack://hooks.slack.com/services/T1/B1/hunter2",
		"ntfy://hunter2":                                     "ntfy://ntfy.sh/hunter2",
		"ntfys://nas.example/deals?token=tk_hunter2":         "ntfy+https://tk_hunter2@nas.example/deals",
		"matrixs://me:hunter2@example.org/#deals":            "matrix+https://me:hunter2@example.org/%23deals",
		"matrix://:hunter2@example.org/?rooms=#a:b.c#home":   "matrix://:hunter2@example.org?rooms=%23a:b.c#home",
		"mmost://chat:8065/hunter2#sales":                    "mattermost+http://chat:8065/hooks/hunter2#sales",
		"pover://u1@hunter2/phone?sound=bike":                "pushover://u1@hunter2/phone",
		"mqtts://me:hunter2@example.org/a/b?qos=1":           "mqtts://me:hunter2@example.org/a/b",
	} {
		d, err := destination.Parse(typed)
		if err != nil || d.Reveal() != want {
			t.Errorf("%s is %s: %v", typed, d.Reveal(), err)
		}
		channeltest.Lacks(t, d.String(), "hunter")
	}
}

func TestImportedAddressesMeanWhatTheyDidToApprise(t *testing.T) {
	for text, want := range map[string]string{
		"ntfy://nas.example/a/b":                           "ntfy+http://nas.example/a ntfy+http://nas.example/b",
		"gotify://push.example/Ahunter20000000":            "gotify+http://push.example/Ahunter20000000",
		"tgram://1:hunter2/5/6":                            "tgram://1:hunter2/5 tgram://1:hunter2/6",
		"https://discord.com/api/webhooks/1/hunter2":       "discord://discord.com/api/webhooks/1/hunter2",
		"mailtos://me:hunter2@example.org":                 "mailto:me@example.org; FRESHET_SMTP",
		"mailto://me:hunter2@example.org?to=a+b@c.d,e@f.g": "mailto:a+b@c.d mailto:e@f.g; FRESHET_SMTP",
		"jsons://example.org/hook?+Key=hunter2":            "https://example.org/hook; a header",
		"pover://u1@hunter2?sound=bike":                    "pushover://u1@hunter2; sound",
		"twilio://a:hunter2@1/2":                           "; twilio://",
		"hunter2":                                          "; not an address",
		"matrixs://hunter2@example.org/#a?mode=slack":      "; no options",
	} {
		found, notes, err := destination.FromApprise(text)
		var whole []string
		for _, d := range found {
			whole = append(whole, d.Reveal())
		}
		addresses, note, _ := strings.Cut(want, "; ")
		if said := fmt.Sprint(notes, err); strings.Join(whole, " ") != addresses || !strings.Contains(said, note) || strings.Contains(said, "hunter") {
			t.Errorf("%s is %v: %s", text, whole, said)
		}
	}
}
