package sources

import (
	"cmp"
	"context"
	"slices"

	"github.com/freshet/freshet/internal/extract"
	"github.com/freshet/freshet/internal/fetch/filetype"
	"github.com/freshet/freshet/internal/service"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/weburl"
)

// namesFile reports whether an address has the extension of a file.
func namesFile(address weburl.URL) bool { return filetype.ByExtension(address.Path()) != "" }

// refuseMisfit refuses a rule that could do nothing for a source. fileType is what its address answers with;
// if nobody has asked, the extension decides.
func refuseMisfit(s *source.Source, fileType string) error {
	rules, err := extract.RulesOf(&s.Settings)
	fileType = cmp.Or(fileType, filetype.ByExtension(s.URL.Path()))
	switch {
	case err != nil:
		return err
	case s.Kind == source.SinglePage && fileType != "":
		return rules.Misfit(fileType)
	case s.Kind == source.SinglePage, s.JQ == "":
		return nil
	case s.Kind != source.Site:
		return rules.Misfit(string(s.Kind))
	case fileType == source.HTMLType && !slices.ContainsFunc(s.Files, extract.IsJSON):
		return rules.Misfit(fileType)
	}
	return nil
}

// refuseNewMisfit is refuseMisfit for an edit. The rules that a source already has pass, so that it can still be edited.
func refuseNewMisfit(ctx context.Context, d *service.Directory, before, after *source.Source) error {
	if extract.RulesID(&before.Settings) == extract.RulesID(&after.Settings) {
		return nil
	}
	scope, err := d.Scope(ctx, before)
	if err != nil {
		return err
	}
	copies, err := d.Archive.Content.Copies(ctx, before.ID, []string{scope.Home().Key()})
	fileType := ""
	if len(copies) > 0 && copies[0].Stored() {
		fileType = copies[0].FileType
	}
	if refuseMisfit(before, fileType) != nil {
		return err
	}
	return cmp.Or(err, refuseMisfit(after, fileType))
}
