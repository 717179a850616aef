package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/freshet/freshet/internal/api"
	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/testkit/corpus"
	"github.com/freshet/freshet/internal/testkit/testsite"
)

type toolCall struct {
	Name      string         `json:"name"`
	Arguments map[string]any `json:"arguments"`
	// want must be in the answer, which is an error if fails is true.
	want  string
	fails bool
}

type mcpJob struct {
	Modules string     `json:"modules"`
	Command []string   `json:"command,omitempty"`
	URL     string     `json:"url,omitempty"`
	Token   string     `json:"token,omitempty"`
	Calls   []toolCall `json:"calls"`
}

// run has the npm SDK make the calls, and returns the tools that it was offered and all that it was told.
func (job mcpJob) run(t *testing.T, env []string) (tools []string, told string) {
	t.Helper()
	input, _ := json.Marshal(job)
	node := exec.CommandContext(t.Context(), "node", "testdata/mcp-client.mjs")
	node.Stdin, node.Stderr, node.Env = bytes.NewReader(input), os.Stderr, append(os.Environ(), env...)
	output, err := node.Output()
	var result struct {
		Tools   []string
		Answers []struct {
			Text   string
			Failed bool
		}
	}
	if err = cmp.Or(err, json.Unmarshal(output, &result)); err != nil {
		t.Fatal(err)
	}
	for i, call := range job.Calls {
		got := result.Answers[i]
		if told += got.Text; got.Failed != call.fails || !strings.Contains(got.Text, call.want) {
			t.Errorf("%s %v: want %q, got %+v", call.Name, call.Arguments, call.want, got)
		}
	}
	return result.Tools, told
}

// newShop crawls a shop of an organisation twice, with a change of price between.
func newShop(t *testing.T, data, org, product string) *testsite.Site {
	offer := func(price string) string {
		return testsite.Page(product, `<script type="application/ld+json">{"@context":"https://schema.org","@type":"Product","name":"`+product+
			`","offers":{"@type":"Offer","price":"`+price+`","priceCurrency":"EUR"}}</script><p>The `+product+` is made of steel, lasts for many years, and costs `+price+` euros.</p>`)
	}
	var terms strings.Builder
	for n := range 200 {
		fmt.Fprintf(&terms, "<p>Clause %d says that goods may be sent back within thirty days, if they are whole.</p>", n)
	}
	site := testsite.New(t, testsite.Pages{
		"/": testsite.Page("Shop", "<p>Welcome to our little shop by the river.</p>", "/product", "/terms"), "/product": offer("29"), "/terms": testsite.Page("Terms", terms.String()),
	})
	fields(t, data, "status", "crawl", site.URL("/"), "--name", org+"-shop", "--org", org)
	site.Set("/product", offer("19"))
	fields(t, data, "status", "crawl", org+"-shop", "--full")
	return site
}

func TestTheNpmSDKCallsEveryToolOverBothTransports(t *testing.T) {
	t.Parallel()
	modules := os.Getenv("FRESHET_MCP_SDK")
	if modules == "" {
		corpus.Missing(t, "set FRESHET_MCP_SDK to a folder in which npm has installed @modelcontextprotocol/sdk")
	}
	data := t.TempDir()
	north, south := newShop(t, data, "north", "Kettle"), newShop(t, data, "south", "Samovar")
	type args = map[string]any
	reads := []toolCall{
		{Name: "search", Arguments: args{"query": "steel"}, want: north.URL("/product")},
		{Name: "search", Arguments: args{"query": "?"}, want: "give a word", fails: true},
		{Name: "get_page", Arguments: args{"url": north.URL("/product")}, want: "# Kettle\n\nThe Kettle is made"},
		{Name: "get_page", Arguments: args{"url": north.URL("/terms"), "part": 2}, want: "Clause 199"},
		{Name: "get_page", Arguments: args{"url": north.URL("/terms"), "part": 3}, want: "the page has 2", fails: true},
		{Name: "list_changes", Arguments: args{"since": "1h"}, want: "+The Kettle is made of steel, lasts for many years, and costs 19 euros."},
		{Name: "list_changes", Arguments: args{"since": "2999-01-01"}, want: "No change"},
		{Name: "get_price_history", Arguments: args{"url": north.URL("/product")}, want: ": 29 EUR\nfrom "},
		{Name: "list_sources", Arguments: args{}, want: "north-shop (site) " + north.URL("/") + ": healthy"},
	}
	writes := func(name string, allowed bool) []toolCall {
		want := map[bool]string{true: "Added the", false: "unknown tool"}[allowed]
		site := testsite.New(t, testsite.Pages{"/": testsite.Page("Town", "<p>Welcome.</p>")})
		return slices.Concat(reads, []toolCall{
			{Name: "add_source", Arguments: args{"url": site.URL("/"), "name": name}, want: want, fails: !allowed},
			{Name: "add_subscription", Arguments: args{"name": name, "query": "added:closed"}, want: want, fails: !allowed},
		})
	}
	wantTools := func(n int, job mcpJob, env []string) string {
		job.Modules = modules
		tools, told := job.run(t, env)
		if uncalled := slices.DeleteFunc(slices.Clone(tools), func(tool string) bool {
			return slices.ContainsFunc(job.Calls, func(c toolCall) bool { return c.Name == tool })
		}); len(tools) != n || len(uncalled) > 0 || !strings.Contains(told, "<untrusted-web-text") {
			t.Errorf("of the tools %v, %v were not called", tools, uncalled)
		}
		return told
	}

	stdio := freshet(t, data, "mcp")
	wantTools(5, mcpJob{Command: stdio.Args, Calls: writes("a", false)}, stdio.Env)
	wantTools(7, mcpJob{Command: append(stdio.Args, "--allow-writes", "--allow-private"), Calls: writes("b", true)}, stdio.Env)

	config := app.Config{DataDir: data, AllowPrivate: true}
	a, err := app.New(config)
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	server := httptest.NewServer(api.Handler(t.Context(), a, api.Options{}))
	defer server.Close()
	admin := fields(t, data, "token", "token", "create", "admin")[0]
	viewer := fields(t, data, "token", "token", "create", "viewer", "--role", "viewer", "--org", "north")[0]
	wantTools(7, mcpJob{URL: server.URL + "/mcp", Token: admin, Calls: writes("c", true)}, nil)
	told := wantTools(5, mcpJob{URL: server.URL + "/mcp", Token: viewer, Calls: append(writes("d", false),
		toolCall{Name: "search", Arguments: args{"query": "samovar"}, want: "Nothing was found"},
		toolCall{Name: "search", Arguments: args{"query": "steel", "source": south.URL("/")}, fails: true},
		toolCall{Name: "get_page", Arguments: args{"url": south.URL("/product")}, fails: true},
		toolCall{Name: "get_price_history", Arguments: args{"url": south.URL("/product")}, fails: true},
		toolCall{Name: "list_changes", Arguments: args{"source": south.URL("/")}, fails: true},
	)}, nil)
	if strings.Contains(told, "Samovar") || strings.Contains(told, "south") {
		t.Errorf("the viewer was told of another organisation:\n%s", told)
	}
	if response, err := http.Post(server.URL+"/mcp", "application/json", strings.NewReader("{}")); err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusUnauthorized {
		t.Errorf("without a token: %v, %v", response, err)
	}
}
