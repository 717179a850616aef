package watchlist_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/itchyny/gojq"

	"github.com/freshet/freshet/internal/notify/query"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/transfer/watchlist"
)

// carried spells all that an entry has become.
func carried(t *testing.T, e watchlist.Entry) string {
	parts := []string{e.Title, fmt.Sprint("paused=", e.Paused)}
	for _, setting := range source.AllSettings() {
		if values := setting.Chosen(&e.Choices); values != nil {
			parts = append(parts, setting.Name+"="+strings.Join(values, "|"))
		}
	}
	if a := e.Alert; a != nil {
		if parts = append(parts, fmt.Sprint("to=", a.To, " muted=", a.Muted)); a.When != "" {
			q, err := query.Parse(a.When)
			if err != nil {
				t.Fatal(err)
			}
			parts = append(parts, "when="+q.String())
		}
	}
	return strings.Join(parts, "; ") + ";"
}

// newerBackup packs the same installation as later versions do.
func newerBackup(t *testing.T, whole string) string {
	var file struct {
		Watching map[string]map[string]any
		Settings map[string]map[string]any
	}
	if err := json.Unmarshal([]byte(whole), &file); err != nil {
		t.Fatal(err)
	}
	members := map[string]any{"changedetection.json": map[string]any{"settings": file.Settings}, "url-watches.json": map[string]any{"watching": map[string]any{}}}
	tags, _ := file.Settings["application"]["tags"].(map[string]any)
	delete(file.Settings["application"], "tags")
	for id, tag := range tags {
		members[id+"/tag.json"] = tag
	}
	for id, w := range file.Watching {
		members[id+"/watch.json"], members[id+"/restock_diff.json"] = w, map[string]any{"restock_diff": w["restock_settings"]}
		delete(w, "restock_settings")
	}
	var packed bytes.Buffer
	packer := zip.NewWriter(&packed)
	for name, content := range members {
		member, _ := packer.Create(name)
		if err := json.NewEncoder(member).Encode(content); err != nil {
			t.Fatal(err)
		}
	}
	packer.Close()
	return packed.String()
}

func TestEverySettingOfThirtyWatchesIsCarriedOverOrNamed(t *testing.T) {
	// Each has what the watch must become, and the words of each of its notes.
	want := [][]string{
		{"Чайник; paused=false; revisit_max=5m; timeout=45s; proxy=off; ignore=.ad; ignore_text=.*(?:(?i)Last updated).*; header=Accept-Language: en; to=[ntfy+https://push.example/***] muted=false;"},
		{"From the page; paused=false; revisit_max=5m"},
		{"paused=true; revisit_max=6h"},
		{"tag=Council; select=h1|main; to=[tgram://***/5] muted=false"},
		{"tag=old|older|Automatic"},
		{"select=xpath://span[@id='rate']|xpath://td; ignore=xpath://nav|.ad"},
		{"", "//p[", "p:::x"},
		{`jq=.release["long name"][0]`, "selectors .ad"},
		{`jq=(.a), (.. | objects | select(has("price")) | .price)`, "selectors .ad"},
		{"", "--jq", "type json"},
		{"method=POST; body=year=2027; header=accept-language: it"},
		{"", "DELETE"},
		{"proxy=socks5://proxy.example:1080"},
		{"", `"corp"`},
		{"render=always; steps=- fill: {select: \"#q\", value: \"tea\"}\n- click: {select: \"xpath://button\", optional: true}\n- wait: \"3s\"\n", "step 4 (Execute JS)"},
		{"render=always", "extra_browser_far", "webdriver_js_execute_code"},
		{"render=never", "browser steps"},
		{`when=type = freshet.page.changed AND (((text:Sale* OR added:Sale*) OR (text:offer* OR added:offer* OR text:deal* OR added:deal*)) AND NOT text:"Sold out"*)`},
		{"", "every change is told"},
		{"when=type = freshet.page.changed AND has(added)"},
		{"when=((changed(offersavailability) OR type = item.created) AND (offersavailability = InStock OR offersavailability = LimitedAvailability OR " +
			`offersavailability = OnlineOnly OR offersavailability = InStoreOnly)) OR (removed:"out of stock"* OR removed:"sold out"* OR removed:"currently unavailable"*) OR ((dropped(offersprice, 5%) OR rose(offersprice, 5%)) AND offersprice < 30)`, "product data"},
		{"tag=Shops small; when=(changed(offersprice) AND has(offersprice)) AND offersprice > 90", "product data"},
		{"", "image_ssim_diff"},
		{"to=[pushover://***] muted=false", "twilio://", "notification_title"},
		{"to=[ntfy+https://push.example/***] muted=true"},
		{"", "a_later_setting, check_unique_lines, extract_text, sort_text_alphabetically"},
		{"", "conditions, time_schedule_limit"},
		{"keep_versions=3", "markup", "RE2"},
		{"", "template"},
		{"", "the tag gone", "type pdf", "include_filters, time_between_check"},
	}
	for _, content := range []string{sample(t, "thirty.json"), newerBackup(t, sample(t, "thirty.json"))} {
		list, err := watchlist.Read(strings.NewReader(content), "backup")
		if err != nil || len(list.Entries) != len(want) {
			t.Fatalf("%d entries: %v", len(list.Entries), err)
		}
		if got := strings.Join(list.Notes, "\n"); got != "of the tag Shops, small, these were left out: extract_text\nthese global settings were left out: default_ua, notification_body" {
			t.Errorf("the notes are %q", got)
		}
		for i, e := range list.Entries {
			got, notes := carried(t, e), e.Notes
			for part := range strings.SplitSeq(strings.TrimSuffix(want[i][0], ";"), "; ") {
				if !strings.Contains(got, part+";") {
					t.Errorf("watch %d lacks %q: %s", i+1, part, got)
				}
			}
			if e.Problem != "" {
				notes = []string{e.Problem}
			}
			same := len(notes) == len(want[i])-1 && !strings.Contains(fmt.Sprint(notes), "hunter")
			for j := 0; same && j < len(notes); j++ {
				same = strings.Contains(notes[j], want[i][j+1])
			}
			if !same {
				t.Errorf("watch %d has the notes %q, want %q", i+1, notes, want[i][1:])
			}
		}
	}
}

func TestAJSONPathKeepsTheSameAsJQ(t *testing.T) {
	var document any
	_ = json.Unmarshal([]byte(`{"a-b": {"n": 1}, "list": [{"id": "x", "n": 2}, {"id": "y", "n": 3}, {"id": "z", "n": 4}]}`), &document)
	for path, want := range map[string]string{
		"$.a-b.n": "[1]", "list[-1].id": "[z]", "$.list[*].n": "[2 3 4]", "$['list'][1:].id": "[y z]", "$..n": "[1 2 3 4]", "$.a-b.*": "[1]",
		"$.list[?(@.id=='y')].n": "[3]", "$.list[?(@.n >= 3)]['id']": "[y z]",
	} {
		list, _ := watchlist.Read(strings.NewReader(fmt.Sprintf(`{"url": "https://example.org/", "include_filters": [%q]}`, "json:"+path)), "")
		e := list.Entries[0]
		if e.Choices.JQ == nil {
			t.Fatalf("%s: %v", path, e.Notes)
		}
		program, _ := gojq.Parse(*e.Choices.JQ)
		var got []any
		for results := program.Run(document); ; {
			result, more := results.Next()
			if !more {
				break
			}
			got = append(got, result)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%s became %s, which gives %v", path, program, got)
		}
	}
}
