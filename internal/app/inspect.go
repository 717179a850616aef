package app

import (
	"context"
	"strings"

	"github.com/freshet/freshet/internal/source"
)

// Inspection is what adding an address would come to.
type Inspection struct {
	Source Source
	// Found is what stands at the address now. Problem says why that could not be read.
	Found   Extraction
	Problem string
}

// InspectSource does what AddSource does, short of saving, and reads the address once.
func (a *App) InspectSource(ctx context.Context, wanted NewSource) (Inspection, error) {
	d, s, scope, err := a.prepareSource(ctx, wanted)
	if err != nil {
		return Inspection{}, err
	}
	var result Inspection
	if result.Source, err = a.describe(ctx, d, s); err != nil {
		return result, err
	}
	result.Source.Scope = scope.String()
	address := s.URL.String()
	if strings.Contains(wanted.Address, "://") && strings.Contains(wanted.Address, "@") {
		address = wanted.Address // it may hold a password
	}
	if result.Found, err = a.ExtractURL(ctx, address, ExtractOptions{}); err != nil {
		result.Problem = err.Error()
	}
	return source.Redact(&s, result), nil
}
