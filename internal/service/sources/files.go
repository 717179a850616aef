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

// checkRulesApply rejects extraction rules that cannot apply to the source's file type, such as --jq on HTML. If
// fileType is "", the address's extension decides.
func checkRulesApply(s *source.Source, fileType string) error {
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

// checkNewRulesApply is checkRulesApply for an edit. The rules that a source already has pass, so that it can still be edited.
func checkNewRulesApply(ctx context.Context, d *service.Directory, before, after *source.Source) error {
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
	if checkRulesApply(before, fileType) != nil {
		return err
	}
	return cmp.Or(err, checkRulesApply(after, fileType))
}
