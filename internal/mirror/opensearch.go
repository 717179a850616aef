package mirror

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// openSearch uses only what OpenSearch and Elasticsearch have in common. A document's version is
// its stamp, so the server itself refuses an older state.
type openSearch struct {
	server
	path string
}

const (
	markFields = `"freshet_mirror": {"type": "long"}, "freshet_source": {"type": "long"}, "freshet_stamp": {"type": "long"}`
	// A longer term would have its whole document refused.
	keyword = `{"type": "keyword", "ignore_above": 8191}`
	date    = `{"type": "date", "ignore_malformed": true}`

	newIndex = `{"mappings": {"properties": {` + markFields + `, "freshet_key": ` + keyword + `,
		"title": {"type": "text"}, "text": {"type": "text"}, "published": ` + date + `, "last_modified": ` + date + `,
		"id": ` + keyword + `, "source": ` + keyword + `, "org": ` + keyword + `, "url": ` + keyword + `, "kind": ` + keyword + `,
		"pagetype": ` + keyword + `, "language": ` + keyword + `, "links": ` + keyword + `, "found_on": ` + keyword + `,
		"content_type": ` + keyword + `, "sha256": ` + keyword + `, "sequence": ` + keyword + `}}}`
)

// Identity is that of the index behind the name, which may be an alias.
func (o openSearch) Identity(ctx context.Context) (string, error) {
	var indexes map[string]struct {
		Settings struct{ Index struct{ UUID string } }
	}
	if absent, err := o.call(ctx, http.MethodGet, o.path+"/_settings/index.uuid", nil, &indexes); absent {
		return "", nil
	} else if err != nil {
		return "", err
	}
	var ids []string
	for _, name := range slices.Sorted(maps.Keys(indexes)) {
		ids = append(ids, indexes[name].Settings.Index.UUID)
	}
	return strings.Join(ids, " "), nil
}

// Prepare leaves the mapping of an index that exists, other than to add the marks.
func (o openSearch) Prepare(ctx context.Context, exists bool) error {
	if exists {
		return o.do(ctx, http.MethodPut, o.path+"/_mapping", json.RawMessage(`{"properties": {`+markFields+`}}`), new(struct{}))
	}
	return o.do(ctx, http.MethodPut, o.path, json.RawMessage(newIndex), new(struct{}))
}

func (o openSearch) Write(ctx context.Context, batch *Batch) error {
	const action = `{%q: {"_id": %q, "version": %d, "version_type": "external_gte"}}` + "\n"
	var body lines
	for _, key := range batch.Delete {
		body = fmt.Appendf(body, action, "delete", key, batch.Stamp)
	}
	for _, d := range batch.Put {
		body = append(append(fmt.Appendf(body, action, "index", d.Key, batch.Stamp), d.JSON...), '\n')
	}
	// The failures of single documents arrive inside a 200.
	var answer struct {
		Errors *bool
		Items  []map[string]struct{ Error *reason }
	}
	if err := o.do(ctx, http.MethodPost, o.path+"/_bulk?refresh=true&filter_path=errors,items.*.error.reason", body, &answer); err != nil {
		return err
	}
	for _, item := range answer.Items {
		for _, result := range item {
			if result.Error != nil {
				return o.refusal(result.Error.Reason)
			}
		}
	}
	if answer.Errors == nil || *answer.Errors {
		return errNotAServer
	}
	return nil
}

func (o openSearch) Sweep(ctx context.Context, before Marks) error {
	filter := fmt.Sprintf(`{"term": {"freshet_mirror": %d}}, {"range": {"freshet_stamp": {"lt": %d}}}`, before.Mirror, before.Stamp)
	if before.Source != 0 {
		filter += fmt.Sprintf(`, {"term": {"freshet_source": %d}}`, before.Source)
	}
	var answer struct {
		TimedOut bool `json:"timed_out"`
		Failures []json.RawMessage
	}
	// A conflict is a document that was written meanwhile, and stays.
	err := o.do(ctx, http.MethodPost, o.path+"/_delete_by_query?conflicts=proceed&refresh=true",
		json.RawMessage(`{"query": {"bool": {"filter": [`+filter+`]}}}`), &answer)
	switch {
	case err == nil && len(answer.Failures) > 0:
		return o.refusal(string(answer.Failures[0]))
	case err == nil && answer.TimedOut:
		return o.refusal("the deletion of old documents timed out")
	}
	return err
}
