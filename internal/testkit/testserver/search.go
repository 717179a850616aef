package testserver

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// MeilisearchKey is the master key of every Meilisearch that is started here.
const MeilisearchKey = "test-master-key-0123456789"

// StartMeilisearch starts a Meilisearch, which a stop kills.
func StartMeilisearch() (*Server, error) {
	program, err := exec.LookPath("meilisearch")
	if err != nil {
		return nil, fmt.Errorf("meilisearch is %w", ErrNotInstalled)
	}
	return startSearchServer("/health", func(_, port string) ([]string, error) {
		return []string{program, "--http-addr", "127.0.0.1:" + port, "--no-analytics", "--master-key", MeilisearchKey, "--log-level", "WARN"}, nil
	})
}

// StartOpenSearch starts the OpenSearch that conda-forge's package has installed under prefix.
func StartOpenSearch(prefix string) (*Server, error) {
	installed := filepath.Join(prefix, "libexec", "opensearch")
	return startSearchServer("/_cluster/health?wait_for_status=yellow&timeout=1s", func(dir, port string) ([]string, error) {
		// The package lacks the folder of plugins, and the server writes to its configuration.
		home := filepath.Join(dir, "home")
		as, err := unprivileged(dir, "nobody")
		if err != nil {
			return nil, err
		}
		prepare := slices.Concat(as, []string{"sh", "-c", `mkdir -p "$2/plugins" "$2/logs" && cp -r "$1/bin" "$1/config" "$2" && ln -s "$1/lib" "$1/modules" "$1/agent" "$2"`, "sh", installed, home})
		if output, err := exec.Command(prepare[0], prepare[1:]...).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("copying OpenSearch: %w\n%s", err, output)
		}
		return slices.Concat(as, []string{
			"env", "OPENSEARCH_JAVA_HOME=" + filepath.Join(prefix, "lib", "jvm"), "OPENSEARCH_JAVA_OPTS=-Xms512m -Xmx512m", "OPENSEARCH_TMPDIR=" + dir,
			filepath.Join(home, "bin", "opensearch"), "-Ediscovery.type=single-node", "-Enetwork.host=127.0.0.1", "-Ehttp.port=" + port,
			"-Ecluster.routing.allocation.disk.threshold_enabled=false",
		}), nil
	})
}

func startSearchServer(health string, command func(dir, port string) ([]string, error)) (*Server, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "freshet-search-")
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://127.0.0.1:" + port, dir: dir, signal: "KILL"}
	s.ready = func() error {
		response, err := http.Get(s.URL + health)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return errors.New(response.Status)
		}
		return nil
	}
	if s.command, err = command(dir, port); err == nil {
		err = s.Start()
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// SearchServer is a Meilisearch or an OpenSearch, seen as its user would.
type SearchServer struct {
	*Server
	isOpenSearch bool
}

// StartSearch starts a Meilisearch, or an OpenSearch if FRESHET_TEST_OPENSEARCH says where that is installed.
func StartSearch() (s SearchServer, err error) {
	if prefix := os.Getenv("FRESHET_TEST_OPENSEARCH"); prefix != "" {
		s.Server, err = StartOpenSearch(prefix)
		s.isOpenSearch = true
		return s, err
	}
	s.Server, err = StartMeilisearch()
	return s, err
}

// Search is StartSearch for one test.
func Search(t testing.TB) SearchServer {
	t.Helper()
	server, err := StartSearch()
	check(t, err)
	t.Cleanup(func() { check(t, server.Close()) })
	return server
}

// Address returns what a mirror of an index is added with.
func (s SearchServer) Address(index string) string {
	if s.isOpenSearch {
		return "opensearch+" + s.URL + "/" + index
	}
	return "meilisearch+" + strings.Replace(s.URL, "://", "://"+MeilisearchKey+"@", 1) + "/" + index
}

// Find returns up to 10,000 of an index's documents: those with a word, or for "" all.
func (s SearchServer) Find(index, word string) ([]json.RawMessage, error) {
	if !s.isOpenSearch {
		var found struct{ Results, Hits []json.RawMessage }
		path := "/documents?limit=10000"
		if word != "" {
			path = "/search?limit=10000&q=" + url.QueryEscape(strconv.Quote(word))
		}
		err := s.ask(http.MethodGet, "/indexes/"+index+path, &found)
		return append(found.Results, found.Hits...), err
	}
	var found struct {
		Hits struct {
			Hits []struct {
				Source json.RawMessage `json:"_source"`
			}
		}
	}
	err := s.ask(http.MethodGet, "/"+index+"/_search?size=10000&df=text&q="+url.QueryEscape(cmp.Or(word, "*:*")), &found)
	var documents []json.RawMessage
	for _, hit := range found.Hits.Hits {
		documents = append(documents, hit.Source)
	}
	return documents, err
}

// Count returns how many documents an index holds.
func (s SearchServer) Count(index string) (int, error) {
	var counted struct{ Count, NumberOfDocuments int }
	path := "/indexes/" + index + "/stats"
	if s.isOpenSearch {
		path = "/" + index + "/_count"
	}
	err := s.ask(http.MethodGet, path, &counted)
	return counted.Count + counted.NumberOfDocuments, err
}

// Drop deletes an index, and returns once it has gone.
func (s SearchServer) Drop(index string) error {
	if s.isOpenSearch {
		return s.ask(http.MethodDelete, "/"+index, new(struct{}))
	}
	var task struct {
		TaskUID int
		Status  string
	}
	err := s.ask(http.MethodDelete, "/indexes/"+index, &task)
	for ; err == nil && task.Status != "succeeded" && task.Status != "failed"; time.Sleep(5 * time.Millisecond) {
		err = s.ask(http.MethodGet, fmt.Sprint("/tasks/", task.TaskUID), &task)
	}
	return err
}

func (s SearchServer) ask(method, path string, answer any) error {
	request, err := http.NewRequest(method, s.URL+path, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+MeilisearchKey)
	request.Close = true // the server may be restarted
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s", method, path, response.Status)
	}
	return json.NewDecoder(response.Body).Decode(answer)
}
