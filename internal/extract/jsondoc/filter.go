package jsondoc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/gojq"

	"github.com/freshet/freshet/internal/confine"
	"github.com/freshet/freshet/internal/extract/file"
)

const (
	maxFilterTime   = 10 * time.Second
	maxFilterMemory = 1 << 30
)

// filtering is confined because one step of jq, such as "x" * 2e9, can take gigabytes.
var filtering = confine.Task{Name: "freshet-jq", Time: maxFilterTime, Memory: maxFilterMemory, Do: runFilter}

func init() { filtering.Serve() } //nolint:gochecknoinits // a program that failed to call it would start itself in earnest

// Filter is a jq program. It sees its document alone: no environment, file or further input. It is safe for concurrent use.
type Filter struct{ program string }

// NewFilter checks a jq program.
func NewFilter(program string) (*Filter, error) {
	if _, err := compile(program); err != nil {
		return nil, err
	}
	return &Filter{program}, nil
}

func compile(program string) (*gojq.Code, error) {
	query, err := gojq.Parse(program)
	if err != nil {
		return nil, err
	}
	return gojq.Compile(query)
}

// apply returns, as JSON, the filter's one result, or a list of several, or null for none. If that holds
// no value for want of a field, it also names the field.
func (f *Filter) apply(ctx context.Context, text []byte) (kept []byte, absent string, err error) {
	output, err := filtering.Run(ctx, io.MultiReader(strings.NewReader(strconv.Quote(f.program)+"\n"), bytes.NewReader(text)))
	switch {
	case errors.Is(err, confine.ErrTime):
		return nil, "", errFilterTime
	case errors.Is(err, confine.ErrMemory):
		return nil, "", errFilterMemory
	case err != nil:
		return nil, "", err
	}
	absent, kept, err = cutQuoted(output)
	return kept, absent, err
}

// cutQuoted takes a first line that is a quoted text.
func cutQuoted(message []byte) (first string, rest []byte, err error) {
	quoted, rest, _ := bytes.Cut(message, []byte("\n"))
	first, err = strconv.Unquote(string(quoted))
	return first, rest, err
}

// runFilter takes a quoted program on the first line, and then a document. It answers likewise with an absent field and the result.
func runFilter(input []byte) ([]byte, error) {
	program, text, err := cutQuoted(input)
	if err != nil {
		return nil, err
	}
	code, err := compile(program)
	if err != nil {
		return nil, err
	}
	document, err := decode(text, maxDecoded)
	if err != nil {
		return nil, err
	}
	result, err := gather(code.Run(document))
	if err != nil {
		return nil, err
	}
	if text, err = gojq.Marshal(result); len(text) > int(file.MaxText) {
		return nil, file.ErrText
	}
	var absent string
	if isHollow(result) {
		absent = absentField(program, document)
	}
	return append([]byte(strconv.Quote(absent)+"\n"), text...), err
}

func gather(run gojq.Iter) (any, error) {
	var results []any
	for {
		result, more := run.Next()
		switch err, failed := result.(error); {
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
