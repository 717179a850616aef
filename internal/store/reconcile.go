package store

import (
	"context"
	"path/filepath"
	"time"

	"github.com/freshet/freshet/internal/problem"
	"github.com/freshet/freshet/internal/source"
	"github.com/freshet/freshet/internal/store/archive"
	"github.com/freshet/freshet/internal/store/catalog"
)

var errArchiveLost = problem.Define(problem.Internal, "archive_lost",
	problem.Text{
		EN: "{1} is missing or empty although the catalog has sources ({2}), so their pages, events and subscriptions are not there",
		IT: "{1} manca o è vuoto benché il catalogo abbia delle fonti ({2}), quindi pagine, eventi e iscrizioni non ci sono",
		RU: "{1} отсутствует или пуст, хотя в каталоге есть источники ({2}), поэтому их страниц, событий и подписок нет",
	},
	problem.Remedy{
		EN: "put the archive back or check --archive; or restore a backup into empty stores with `freshet restore FILE`; " +
			"or keep only the sources and their settings with `freshet restore --from-catalog`",
		IT: "rimetti l'archivio al suo posto o controlla --archive; oppure ripristina un backup in archivi vuoti con `freshet restore FILE`; " +
			"oppure tieni solo le fonti e le loro impostazioni con `freshet restore --from-catalog`",
		RU: "верните архив на место или проверьте --archive; либо восстановите копию в пустые хранилища командой `freshet restore FILE`; " +
			"либо сохраните только источники и их настройки командой `freshet restore --from-catalog`",
	})

var errArchiveNotLost = problem.Define(problem.Invalid, "archive_not_lost",
	problem.Text{
		EN: "the archive has not been lost, so there is nothing to take from the catalog",
		IT: "l'archivio non è andato perso, quindi non c'è nulla da prendere dal catalogo",
		RU: "архив не утрачен, поэтому из каталога нечего брать",
	})

// reconcile gives a catalog that was lost its sources back, and refuses an archive that was lost.
// Going on with that one would report nothing, and let the next backup replace a good one.
func (s *Stores) reconcile(ctx context.Context, cat *catalog.Catalog, arc *archive.Archive) error {
	// The catalog is read first, so that a source that is being removed meanwhile does not come back.
	listed, lost, err := detectLostArchive(ctx, cat, arc)
	switch {
	case err != nil:
		return err
	case lost && s.config.Archive != "":
		return errArchiveLost.With("--archive", len(listed))
	case lost:
		return errArchiveLost.With(filepath.Join(s.config.DataDir, ArchiveFile), len(listed))
	}
	snapshots, err := arc.Content.Snapshots(ctx)
	if err != nil {
		return err
	}
	known := make(map[source.ID]bool, len(listed))
	for i := range listed {
		known[listed[i].ID] = true
	}
	for _, snapshot := range snapshots {
		if known[snapshot.ID] {
			continue
		}
		if _, err := cat.AddSource(ctx, snapshot); err != nil && !problem.Is(err, problem.Invalid) {
			return err
		}
	}
	return nil
}

// detectLostArchive returns the catalog's sources, and whether the archive is lost. A source gets a row in
// the archive before the catalog lists it, and that row is never deleted.
func detectLostArchive(ctx context.Context, cat *catalog.Catalog, arc *archive.Archive) (listed []source.Source, lost bool, err error) {
	if listed, err = cat.Sources(ctx); err != nil || len(listed) == 0 {
		return nil, false, err
	}
	used, err := arc.Content.HasHadSources(ctx)
	return listed, !used, err
}

// AcceptLostArchive starts a new archive with the catalog's sources, and returns how many there are.
func (s *Stores) AcceptLostArchive(ctx context.Context, now time.Time) (int, error) {
	arc, err := s.openArchive(ctx)
	if err != nil {
		return 0, err
	}
	cat, err := s.openCatalog(ctx)
	if err != nil {
		return 0, err
	}
	defer cat.Close()
	listed, lost, err := detectLostArchive(ctx, cat, arc)
	if err != nil {
		return 0, err
	} else if !lost {
		return 0, errArchiveNotLost
	}
	if err := arc.Log.SkipLostSequences(ctx, now); err != nil {
		return 0, err
	}
	for _, s := range listed {
		if err := arc.Content.SaveSnapshot(ctx, s); err != nil {
			return 0, err
		}
	}
	return len(listed), nil
}
