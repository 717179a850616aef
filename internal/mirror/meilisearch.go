package mirror

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/freshet/freshet/internal/clock"
	"github.com/freshet/freshet/internal/problem"
)

const (
	primaryKey = "freshet_key"
	// taskTimeout is how long a write may wait in the server's queue before that counts as a failure.
	taskTimeout = 10 * time.Minute
)

// meilisearch queues each write as a task, and carries out an index's tasks in their order.
type meilisearch struct {
	server
	path string
}

type meilisearchSettings struct {
	Searchable []string `json:"searchableAttributes,omitempty"`
	Sortable   []string `json:"sortableAttributes,omitempty"`
	// Filterable holds names, and in later versions objects too.
	Filterable []any `json:"filterableAttributes"`
}

func (m meilisearch) Identity(ctx context.Context) (string, error) {
	var index struct{ CreatedAt, PrimaryKey string }
	switch absent, err := m.call(ctx, http.MethodGet, m.path, nil, &index); {
	case absent:
		return "", nil
	case err != nil:
		return "", err
	case index.CreatedAt == "":
		return "", errNotAServer
	case index.PrimaryKey != "" && index.PrimaryKey != primaryKey:
		return "", errPrimaryKey.With(index.PrimaryKey, primaryKey)
	}
	return index.CreatedAt, nil
}

// Prepare leaves the settings of an index that exists, other than to let the marks be filtered by.
func (m meilisearch) Prepare(ctx context.Context, exists bool) error {
	var settings meilisearchSettings
	if !exists { // to set these creates the index
		settings = meilisearchSettings{
			Searchable: []string{"title", "text", "url"}, Sortable: []string{"last_modified", "published"},
			Filterable: []any{"id", "source", "org", "url", "kind", "pagetype", "language", "found_on"},
		}
	} else if err := m.do(ctx, http.MethodGet, m.path+"/settings/filterable-attributes", nil, &settings.Filterable); err != nil {
		return err
	}
	had := len(settings.Filterable)
	for _, mark := range []any{"freshet_mirror", "freshet_source", "freshet_stamp"} {
		if !slices.Contains(settings.Filterable, mark) {
			settings.Filterable = append(settings.Filterable, mark)
		}
	}
	if len(settings.Filterable) == had {
		return nil
	}
	return m.run(ctx, http.MethodPatch, "/settings", settings)
}

func (m meilisearch) Write(ctx context.Context, batch *Batch) error {
	if len(batch.Delete) > 0 {
		if err := m.run(ctx, http.MethodPost, "/documents/delete-batch", batch.Delete); err != nil {
			return err
		}
	}
	if len(batch.Put) == 0 {
		return nil
	}
	var body lines
	for _, d := range batch.Put {
		body = append(append(body, d.JSON...), '\n')
	}
	return m.run(ctx, http.MethodPost, "/documents?primaryKey="+primaryKey, body)
}

func (m meilisearch) Sweep(ctx context.Context, before Marks) error {
	filter := fmt.Sprintf("freshet_mirror = %d AND freshet_stamp < %d", before.Mirror, before.Stamp)
	if before.Source != 0 {
		filter += fmt.Sprintf(" AND freshet_source = %d", before.Source)
	}
	return m.run(ctx, http.MethodPost, "/documents/delete", map[string]string{"filter": filter})
}

// run queues a task and waits for it, as one that was accepted can still fail.
func (m meilisearch) run(ctx context.Context, method, path string, body any) error {
	var task struct {
		TaskUID int64
		Status  string
		Error   reason
	}
	err := m.do(ctx, method, m.path+path, body, &task)
	for polls, began := 0, time.Now(); err == nil; polls++ {
		switch {
		case task.Status == "succeeded":
			return nil
		case task.Status == "":
			return errNotAServer
		case task.Status == "failed" || task.Status == "canceled" || time.Since(began) > taskTimeout:
			return m.refusal(cmp.Or(task.Error.Message, fmt.Sprintf("task %d is %s", task.TaskUID, task.Status)))
		}
		if err = (clock.System{}).Sleep(ctx, clock.Backoff(5*time.Millisecond, 200*time.Millisecond, polls)); err == nil {
			err = m.do(ctx, http.MethodGet, fmt.Sprint("/tasks/", task.TaskUID), nil, &task)
		}
	}
	return err
}

var errPrimaryKey = problem.Define(problem.Unreachable, "mirror_primary_key",
	problem.Text{
		EN: "the index has the primary key {1:q}, and not {2:q}",
		IT: "l’indice ha la chiave primaria {1:q}, non {2:q}",
		RU: "первичный ключ индекса — {1:q}, а не {2:q}",
	},
	problem.Remedy{EN: "name an index that does not exist yet", IT: "indica un indice che non esiste ancora", RU: "укажите индекс, которого ещё нет"})
