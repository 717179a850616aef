package api

import (
	"bufio"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/freshet/freshet/internal/app"
	"github.com/freshet/freshet/internal/service/transfer"
)

type exportRequest struct {
	Source string `query:"source" doc:"The name of a source. Default: all."`
	OfOrg
	Format  string `query:"format" enum:"jsonl,markdown,warc,csv,opml" doc:"Default: jsonl."`
	Content string `query:"content" enum:"main,full"`
	After   string `query:"after" doc:"Only what changed or went after this sequence. The header Freshet-Sequence gives the one for next time."`
}

func exportRoutes(r router) {
	handle(r, route{id: "export", pattern: "GET /export", summary: "All pages and entries, or what changed after a sequence",
		produces: []string{"application/x-ndjson", "text/markdown", "application/warc", "text/csv", "text/x-opml"}}, r.export)
}

func (s *server) export(ctx context.Context, a *app.App, in *exportRequest) (*huma.StreamResponse, error) {
	after, err := sequenceOf(in.After)
	if err != nil {
		return nil, err
	}
	export, err := a.Transfer.Export(ctx, transfer.ExportRequest{Source: in.Source, Org: in.Org, Format: transfer.ExportFormat(in.Format), Full: in.Content == "full", After: after})
	return &huma.StreamResponse{Body: func(c huma.Context) {
		c.SetHeader("Content-Type", export.Format.ContentType())
		c.SetHeader("Content-Disposition", "attachment")
		c.SetHeader("Freshet-Sequence", export.Through.String())
		out := bufio.NewWriterSize(c.BodyWriter(), 32<<10)
		err := export.Write(ctx, out)
		if err == nil {
			err = out.Flush()
		}
		if err != nil {
			s.Log.Warn("an export was cut off", "error", err)
			panic(http.ErrAbortHandler) // breaks the connection, so that a part is not taken for the whole
		}
	}}, err
}
