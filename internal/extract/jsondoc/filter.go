package jsondoc

import (
	"context"
	"fmt"
	"runtime/metrics"
	"time"

	"github.com/itchyny/gojq"

	"github.com/freshet/freshet/internal/extract/file"
)

const (
	maxFilterTime = 10 * time.Second
	// maxFilterMemory bounds how much the heap grows while a filter runs. A few words of jq can double a string for ever.
	maxFilterMemory = 1 << 30
)

// Filter is a jq program. It sees its document alone: no environment, file or further input. It is safe for concurrent use.
type Filter struct{ code *gojq.Code }

// NewFilter compiles a jq program.
func NewFilter(program string) (*Filter, error) {
	query, err := gojq.Parse(program)
	if err != nil {
		return nil, err
	}
	code, err := gojq.Compile(query)
	if err != nil {
		return nil, err
	}
	return &Filter{code}, nil
}

// apply returns the filter's one result, or a list of several, or nil for none.
func (f *Filter) apply(ctx context.Context, document any) (any, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go supervise(ctx, stop)

	var results []any
	for run := f.code.RunWithContext(ctx, document); ; {
		result, more := run.Next()
		switch err, failed := result.(error); {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case failed:
			return nil, errFilterFails.With(fmt.Sprintf("%.200s", err))
		case len(results) > file.MaxLines:
			return nil, file.ErrLines
		case more:
			results = append(results, result)
		case len(results) == 0:
			return nil, nil
		case len(results) == 1:
			return results[0], nil
		default:
			return results, nil
		}
	}
}

// supervise stops a filter that passes a limit.
func supervise(ctx context.Context, stop context.CancelCauseFunc) {
	heap := func() uint64 {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	ticks, deadline, ceiling := time.Tick(5*time.Millisecond), time.After(maxFilterTime), heap()+maxFilterMemory
	for {
		select {
		case <-ctx.Done():
			return
		case <-deadline:
			stop(errFilterTime)
		case <-ticks:
			if heap() > ceiling {
				stop(errFilterMemory)
			}
		}
	}
}
